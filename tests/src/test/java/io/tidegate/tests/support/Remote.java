package io.tidegate.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Contact;
import io.tidegate.Notice;
import io.tidegate.attr.AttrList;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A manager in another JVM. Starting a JVM is slow, so one that is still sound after a test serves the next, with a new
 * manager; it exits when this JVM does, at the end of its input. The test's thread owns all of this.
 */
public final class Remote {
    /** What {@link RemoteMain} can do. */
    public enum Command {
        OPEN,
        LISTEN,
        PUBLISH,
        CONNECT,
        AWAIT_SUBSCRIBER,
        SUBMIT,
        AWAIT_HANDLED,
        END,
        SUBSCRIBE,
        EXPECT,
        FALLBACKS,
        CLOSE
    }

    private static final Deque<Child> IDLE = new ArrayDeque<>();

    private final Child child;
    private final boolean reusable;
    private int unanswered;

    Remote(AttrList settings, String... under) {
        reusable = under.length == 0;
        Child.Builder fresh = Child.java(RemoteMain.class).jvmOption("-Xmx1g").under(under);
        if (settings.has("tls.certificate") || settings.toString().contains("udp")) {
            // Only the last tier of the compiler uses the processor's instructions for AES.
            child = fresh.jvmOption("-XX:TieredStopAtLevel=4").start();
        } else {
            child = IDLE.isEmpty() || !reusable ? fresh.start() : IDLE.pop();
        }
        begin(Command.OPEN, settings);
    }

    public Child process() {
        return child;
    }

    /** Sends a command and does not wait for it. */
    public Remote begin(Command command, Object argument) {
        unanswered++;
        child.writeLine(command + " " + argument);
        return this;
    }

    /** Waits until every command sent so far has succeeded, and returns the last one's answer. */
    public String finish() {
        String answer = "";
        while (unanswered > 0) {
            unanswered--;
            answer = child.awaitOut(
                    line -> line.startsWith(RemoteMain.DONE) || line.startsWith(RemoteMain.FAILED), Child.PATIENCE);
            if (answer.startsWith(RemoteMain.FAILED)) {
                throw child.failure(answer);
            }
        }
        return answer.replaceFirst(RemoteMain.DONE, "");
    }

    public Contact listen(AttrList settings) {
        return Contact.parse(begin(Command.LISTEN, settings).finish());
    }

    /** This and the other methods that return the remote only {@link #begin} their command. */
    public Remote publish(String stream) {
        return begin(Command.PUBLISH, stream);
    }

    /** Connects the publication to a subscriber, and asserts that this end too sees the route's transport. */
    public Remote connect(Contact subscriber, Route route) {
        assertThat(begin(Command.CONNECT, subscriber).finish()).isEqualTo(route.transport);
        return this;
    }

    public Remote submit(List<Shape> shapes) {
        return begin(Command.SUBMIT, text(shapes));
    }

    public Remote awaitHandled() {
        return begin(Command.AWAIT_HANDLED, "");
    }

    public Remote end() {
        return begin(Command.END, "");
    }

    public Remote subscribe(String stream) {
        return begin(Command.SUBSCRIBE, stream);
    }

    public Remote subscribe(String stream, Contact publisher) {
        return begin(Command.SUBSCRIBE, stream + " " + publisher);
    }

    /** Has the remote await the end of its subscription, and check that exactly these events came. */
    public Remote expect(List<Shape> shapes) {
        return begin(Command.EXPECT, text(shapes));
    }

    /** Returns the text of each {@link Notice.Kind#FELL_BACK} so far, as one. */
    public String fallbacks() {
        return begin(Command.FALLBACKS, "").finish();
    }

    public Remote close() {
        return begin(Command.CLOSE, "");
    }

    /** Closes the manager and keeps the JVM for another test, unless the test has killed it. */
    void release() {
        if (child.isAlive()) {
            try {
                close().finish();
            } catch (AssertionError e) {
                child.close();
                throw e;
            }
            if (reusable) {
                IDLE.push(child);
            } else {
                child.close();
            }
        }
    }

    private static String text(List<Shape> shapes) {
        return shapes.stream().map(Shape::toString).collect(Collectors.joining(" "));
    }
}
