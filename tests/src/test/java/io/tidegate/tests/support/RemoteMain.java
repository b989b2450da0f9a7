package io.tidegate.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Notice;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * The program behind a {@link Remote}. It reads one command a line, and answers each with one line. It has at most one
 * manager at a time, with one publication and one subscription, and its main thread owns them all.
 */
final class RemoteMain {
    static final String DONE = "done: ";
    static final String FAILED = "failed: ";

    private final Queue<Notice> notices = new ConcurrentLinkedQueue<>();
    private ConnectionManager manager;
    private Publication<Parcel> publication;
    private Subscription<Parcel> subscription;
    private Inbox inbox;
    private long last;

    public static void main(String[] arguments) throws IOException {
        var main = new RemoteMain();
        var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = commands.readLine()) != null; ) {
            String[] words = line.split(" ", 2);
            try {
                System.out.println(DONE + main.run(Remote.Command.valueOf(words[0]), words[1]));
            } catch (RuntimeException | AssertionError e) {
                e.printStackTrace();
                System.out.println(FAILED + e.toString().replace('\n', ' '));
            }
        }
    }

    private Object run(Remote.Command command, String argument) {
        switch (command) {
            case OPEN -> {
                notices.clear();
                manager = ConnectionManager.open(AttrList.parse(argument));
                manager.onNotice(notices::add);
            }
            case FALLBACKS -> {
                return notices.stream()
                        .filter(notice -> notice.kind() == Notice.Kind.FELL_BACK)
                        .toList();
            }
            case LISTEN -> {
                return manager.listen(AttrList.parse(argument));
            }
            case PUBLISH -> publication = manager.publish(argument, Parcel.class);
            case CONNECT -> {
                return publication.connect(Contact.parse(argument)).transport();
            }
            case AWAIT_SUBSCRIBER ->
                publication.awaitSubscribers(argument.isEmpty() ? 1 : Integer.parseInt(argument), Rig.PATIENCE);
            case SUBMIT -> shapes(argument).forEach(shape -> last = Parcel.submit(manager, publication, shape));
            case AWAIT_HANDLED -> publication.awaitHandled(last, Rig.PATIENCE);
            case END -> publication.end();
            case SUBSCRIBE -> {
                String[] streamAndContact = argument.split(" ", 2);
                inbox = new Inbox();
                var builder = manager.subscribe(streamAndContact[0], Parcel.class);
                if (streamAndContact.length > 1) {
                    builder = builder.from(Contact.parse(streamAndContact[1]));
                }
                subscription = builder.onEvent(inbox);
            }
            case EXPECT -> {
                subscription.awaitEnd(Rig.PATIENCE);
                inbox.assertHolds(shapes(argument));
            }
            case CLOSE -> manager.close();
        }
        return command;
    }

    private static List<Shape> shapes(String text) {
        return Stream.of(text.split(" ")).map(Shape::parse).toList();
    }
}
