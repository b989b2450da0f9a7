package io.tidegate.internal.open;

import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.open.OpenFailure.Kind;
import io.tidegate.internal.text.Text;
import io.tidegate.spi.Connector;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One dial, from its contact to a connection or a failure. It belongs to the opener's thread.
 *
 * <p>Every address is tried again and again, each starting a little after the one before it. The first at which the
 * right peer greets goes on alone. A contact file is watched throughout, and a new contact starts everything afresh.
 */
final class Dial {
    private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long STAGGER = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long LONGEST_STAGGER = TimeUnit.SECONDS.toNanos(1);
    private static final long REFRESH = TimeUnit.SECONDS.toNanos(1);
    private static final long LONG_SHOT = TimeUnit.SECONDS.toNanos(1);

    private final Context context;
    private final Reactor reactor;
    private final Contact contact;
    private final AttrList settings;
    private final Duration timeout;
    private final boolean redial;
    private final CompletableFuture<Opened> result;
    private final Reactor.Timer deadline;
    private final Reactor.Timer reread;
    private final Backoff rereadPause = new Backoff();
    private final List<Target> targets = new ArrayList<>();

    private @Nullable SharedKey key;
    private @Nullable Contact resolved;
    private @Nullable Target leader;
    /** The listener's host, if it is another and the contact has only addresses that are good on that host alone. */
    private @Nullable String outOfReach;

    private String fileTrouble = "";
    private long refreshAt;
    private long startedAt;

    Dial(
            Context context,
            Reactor reactor,
            Contact contact,
            AttrList settings,
            Duration timeout,
            boolean redial,
            CompletableFuture<Opened> result) {
        this.context = context;
        this.reactor = reactor;
        this.contact = contact;
        this.settings = settings;
        this.timeout = timeout;
        this.redial = redial;
        this.result = result;
        this.deadline = reactor.timer(this::expire);
        this.reread = reactor.timer(this::readFile);
    }

    void start() {
        startedAt = reactor.now();
        deadline.after(Reactor.nanos(timeout));
        reactor.lookUp(() -> context.keyring().keyFor(settings), this::keyLoaded, this::failWith, unwanted -> {});
    }

    void abort(TidegateException why) {
        result.completeExceptionally(why);
        stop();
    }

    /** Frees everything. The result is complete. */
    void stop() {
        deadline.cancel();
        reread.cancel();
        dropTargets();
    }

    private void keyLoaded(SharedKey loaded) {
        key = loaded;
        if (contact.file().isPresent()) {
            readFile();
        } else {
            aimAt(contact);
        }
    }

    private void readFile() {
        Path path = contact.file().orElseThrow();
        boolean refresh = reactor.now() >= refreshAt;
        if (refresh) {
            refreshAt = reactor.now() + REFRESH;
        }
        Callable<Contact> read = () -> {
            if (refresh) {
                ContactFile.refresh(path);
            }
            return ContactFile.read(path);
        };
        reactor.lookUp(read, this::fileRead, this::fileUnread, unwanted -> {});
    }

    private void fileRead(Contact found) {
        fileTrouble = "";
        // A peer that has greeted keeps its turn: the file may be the next run's by the time that it is done.
        if (leader == null && !found.equals(resolved)) {
            aimAt(found);
        }
        readAgainLater();
    }

    private void fileUnread(Throwable cause) {
        if (cause instanceof OpenFailure failure && (failure.kind() == Kind.PASSING || leader != null)) {
            fileTrouble = failure.reason();
            readAgainLater();
        } else {
            failWith(cause);
        }
    }

    private void readAgainLater() {
        if (!result.isDone()) {
            reread.after(rereadPause.next());
        }
    }

    private void aimAt(Contact found) {
        if (result.isDone()) {
            return;
        }
        dropTargets();
        resolved = found;
        try {
            chooseTargets(found.attributes());
            startTargets();
        } catch (RuntimeException | LinkageError e) {
            failWith(e);
        }
    }

    private void chooseTargets(AttrList attributes) {
        List<String> addresses = attributes.get(ContactFile.ADDRESS);
        for (String address : addresses) {
            context.connectorFor(address).ifPresent(connector -> targets.add(new Target(address, connector)));
        }
        if (targets.isEmpty()) {
            throw new TidegateException(context.whyNoConnector(addresses.get(0)));
        }
        targets.forEach(target -> Encryption.require(context, target.connector, target.address, settings));
        outOfReach = null;
        String host =
                attributes.find(ContactFile.HOST).orElse(context.identity().host());
        if (host.equals(context.identity().host())) {
            return;
        }
        if (targets.stream().allMatch(Target::isHostOnly)) {
            // Still worth one try: containers with different names can share a socket file or a network.
            outOfReach = host;
        } else {
            targets.removeIf(Target::isHostOnly);
        }
    }

    private void startTargets() {
        long delay = 0;
        for (Target target : targets) {
            if (!target.hopeless) {
                target.retry.after(delay + (target.tried ? target.pause.next() : 0));
                delay = Math.min(delay + STAGGER, LONGEST_STAGGER);
            }
        }
    }

    private void dropTargets() {
        targets.forEach(Target::halt);
        targets.clear();
        leader = null;
    }

    private void missed(Target target, OpenFailure failure) {
        target.lastCause = failure.reason();
        if (failure.kind() == Kind.FINAL || (failure.kind() == Kind.NO_TRANSPORT && !redial)) {
            fail(target.label() + failure.reason(), null);
            return;
        }
        // Behind a file that names no run, the listener may yet take the stranger's place with no change to the file.
        target.hopeless = outOfReach != null
                || (failure.kind() == Kind.MISDIRECTED && (contact.file().isEmpty() || expectedRun() != null));
        if (targets.stream().allMatch(each -> each.hopeless)) {
            if (outOfReach != null) {
                fail(explainOutOfReach(outOfReach), null);
            } else if (contact.file().isEmpty()) {
                fail(progress(), null);
            }
        }
        if (result.isDone()) {
            return;
        }
        if (target.equals(leader)) {
            leader = null;
            startTargets();
            return;
        }
        if (!target.hopeless) {
            target.retry.after(target.pause.next());
        }
        targets.stream().filter(each -> !each.tried).findFirst().ifPresent(next -> next.retry.after(0));
    }

    private String explainOutOfReach(String host) {
        return "the listener is on the host " + Text.printable(host) + " and takes only local callers, but this is "
                + context.identity().host()
                + "; have it listen on a network, as with address=0.0.0.0:0 or address=INTERFACE:0";
    }

    private @Nullable String expectedRun() {
        return Objects.requireNonNull(resolved)
                .attributes()
                .find(ContactFile.RUN)
                .map(Text::printable)
                .orElse(null);
    }

    private void expire() {
        String message = outOfReach != null && leader == null
                ? explainOutOfReach(outOfReach)
                : progress() + "; check that the listener is running, or raise connect-timeout";
        result.completeExceptionally(
                new DeadlineException(subject() + " within " + Units.formatDuration(timeout) + ": " + message));
    }

    private String progress() {
        if (key == null) {
            return "still reading the key";
        }
        if (leader != null) {
            return leader.progress();
        }
        if (targets.isEmpty()) {
            return fileTrouble.isEmpty() ? "still reading the contact file" : fileTrouble;
        }
        String addresses = targets.stream().map(Target::progress).collect(Collectors.joining("; "));
        return fileTrouble.isEmpty() ? addresses : addresses + "; and now " + fileTrouble;
    }

    private void failWith(Throwable cause) {
        if (cause instanceof OpenFailure failure) {
            fail(failure.reason(), null);
        } else {
            fail(Faults.describe(cause), cause);
        }
    }

    private void fail(String why, @Nullable Throwable cause) {
        result.completeExceptionally(new TidegateException(subject() + ": " + why, cause));
    }

    private String subject() {
        return "cannot connect to " + Text.printable(contact.toString());
    }

    /** Pauses that double, with jitter so that many diallers do not knock in step. */
    private static final class Backoff {
        private long pause = FIRST_PAUSE;

        long next() {
            long current = pause;
            pause = Math.min(pause * 2, LONGEST_PAUSE);
            return current - ThreadLocalRandom.current().nextLong(current / 4);
        }
    }

    /** One address, and the attempt that is under way there. */
    private final class Target implements Exchange.Owner {
        private final String address;
        private final Connector connector;
        private final Reactor.Timer retry = reactor.timer(this::attempt);
        private final Backoff pause = new Backoff();

        private @Nullable Exchange exchange;
        private boolean resolving;
        private boolean tried;
        private boolean hopeless;
        private String lastCause = "";

        Target(String address, Connector connector) {
            this.address = address;
            this.connector = connector;
        }

        boolean isHostOnly() {
            return connector.isHostOnly(address);
        }

        void halt() {
            retry.cancel();
            if (exchange != null) {
                exchange.cancel();
                exchange = null;
            }
        }

        /** Returns the address as a prefix, unless the message has already given it as the contact. */
        String label() {
            return address.equals(contact.toString()) ? "" : "at " + Text.printable(address) + ", ";
        }

        String progress() {
            String step = exchange != null ? exchange.step() : resolving ? "looking up the address" : "";
            if (step.isEmpty()) {
                return label() + (tried ? "the last attempt failed: " + lastCause : "not tried yet");
            }
            return label() + "still " + step + (lastCause.isEmpty() ? "" : " (the last attempt: " + lastCause + ")");
        }

        private void attempt() {
            if (resolving || exchange != null || result.isDone()) {
                return;
            }
            tried = true;
            resolving = true;
            reactor.lookUp(() -> connector.dial(address, settings), this::dialled, this::notDialled, Faults::close);
        }

        private boolean isWanted() {
            return !result.isDone() && leader == null && targets.contains(this);
        }

        private void dialled(Wire wire) {
            resolving = false;
            if (!isWanted()) {
                Faults.close(wire);
                return;
            }
            SharedKey shared = Objects.requireNonNull(key);
            var greeting = Greeting.of(
                    true,
                    shared.isSet(),
                    Encryption.isWanted(wire, settings),
                    context.identity().run());
            var handshake = new Handshake(greeting, shared, expectedRun());
            exchange = new Exchange(context, reactor, wire, true, settings, handshake, this);
            exchange.start(outOfReach == null ? Long.MAX_VALUE : LONG_SHOT);
        }

        private void notDialled(Throwable cause) {
            resolving = false;
            if (isWanted()) {
                Kind kind = cause instanceof IOException ? Kind.PASSING : Kind.FINAL;
                missed(this, new OpenFailure(kind, Faults.describe(cause)));
            }
        }

        @Override
        public void greeted(Exchange from) {
            leader = this;
            outOfReach = null;
            from.limit(Long.MAX_VALUE);
            for (Target other : targets) {
                if (!other.equals(this)) {
                    other.halt();
                }
            }
        }

        @Override
        public long timeLeft() {
            return Reactor.nanos(timeout) - (reactor.now() - startedAt);
        }

        @Override
        public void opened(Exchange from, Opened opened) {
            exchange = null;
            if (!result.complete(opened)) {
                opened.discard();
            }
        }

        @Override
        public void failed(Exchange from, OpenFailure failure) {
            exchange = null;
            missed(this, failure);
        }
    }
}
