package io.tidegate.internal.handshake;

import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.handshake.OpenFailure.Kind;
import io.tidegate.internal.loop.Deadline;
import io.tidegate.internal.loop.Timer;
import io.tidegate.spi.Connector;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.file.Path;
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
    private static final long OUT_OF_REACH_LIMIT = TimeUnit.SECONDS.toNanos(1);

    private final OpenerContext context;
    private final OpenerThreads threads;
    private final Contact contact;
    private final AttrList settings;
    private final Deadline deadline;
    private final boolean redial;
    private final CompletableFuture<Opened> result;
    private final Timer expiry;
    private final Timer reread;
    private final Backoff rereadPause = new Backoff();
    private final List<Target> targets = new ArrayList<>();

    private @Nullable SharedKey key;
    /** How often a key was refused. With two, only every second time is a refusal. */
    private int wrongKeys;

    private @Nullable Contact resolved;
    private @Nullable Target leader;
    /** The listener's host, if it is another and the contact has only addresses that are good on that host alone. */
    private @Nullable String outOfReach;

    private String fileTrouble = "";
    private long refreshAt;

    /** The last answer that would have ended a first dial. */
    private @Nullable String refusal;

    Dial(
            OpenerContext context,
            OpenerThreads threads,
            Contact contact,
            AttrList settings,
            Deadline deadline,
            boolean redial,
            CompletableFuture<Opened> result) {
        this.context = context;
        this.threads = threads;
        this.contact = contact;
        this.settings = settings;
        this.deadline = deadline;
        this.redial = redial;
        this.result = result;
        this.expiry = threads.loop.timer(this::expire);
        this.reread = threads.loop.timer(this::readFile);
    }

    void start() {
        refreshAt = threads.loop.now();
        expiry.set(deadline.remaining());
        threads.lookUp(() -> context.keyring().keyFor(settings), this::keyLoaded, this::failWith, unwanted -> {});
    }

    void abort(TidegateException why) {
        result.completeExceptionally(why);
        stop();
    }

    /** Frees everything. The result is complete. */
    void stop() {
        expiry.cancel();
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
        boolean refresh = threads.loop.now() - refreshAt >= 0;
        if (refresh) {
            refreshAt = threads.loop.now() + REFRESH;
        }
        Callable<Contact> read = () -> {
            if (refresh) {
                ContactFile.refresh(path);
            }
            return ContactFile.read(path);
        };
        threads.lookUp(read, this::fileRead, this::fileUnread, unwanted -> {});
    }

    private void fileRead(Contact found) {
        fileTrouble = "";
        // A handshake that is past the greeting goes on: the file may be the next run's by the time that it is done.
        if (leader == null && !found.equals(resolved)) {
            aimAt(found);
        }
        readAgainLater();
    }

    private void fileUnread(Throwable cause) {
        if (cause instanceof OpenFailure failure && (failure.kind() == Kind.PASSING || leader != null || redial)) {
            fileTrouble = failure.reason();
            context.noteFailure(contact, fileTrouble);
            readAgainLater();
        } else {
            failWith(cause);
        }
    }

    private void readAgainLater() {
        if (!result.isDone()) {
            reread.set(rereadPause.next());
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
                target.retry.set(delay + (target.tried ? target.pause.next() : 0));
                delay = Math.min(delay + STAGGER, LONGEST_STAGGER);
            }
        }
    }

    private void dropTargets() {
        targets.forEach(Target::halt);
        targets.clear();
        leader = null;
    }

    private void missed(Target target, OpenFailure cause) {
        OpenFailure failure = cause;
        if (cause.isWrongKey() && key != null && key.second().isPresent()) {
            key = key.swapped();
            failure = ++wrongKeys % 2 == 1 ? new OpenFailure(Kind.PASSING, cause.reason()) : cause;
        }
        target.lastCause = failure.reason();
        context.noteFailure(contact, failure.reason());
        if (!redial) {
            failIfHopeless(target, failure);
        } else if (failure.kind() != Kind.PASSING) {
            noteRefusal(target, failure);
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
            target.retry.set(target.pause.next());
        }
        targets.stream().filter(each -> !each.tried).findFirst().ifPresent(next -> next.retry.set(0));
    }

    private void failIfHopeless(Target target, OpenFailure failure) {
        if (failure.kind() == Kind.FINAL) {
            fail(target.label() + failure.reason(), null);
            return;
        }
        // If the file names no run, the listener may yet replace the other program with no change to the file.
        target.hopeless = outOfReach != null
                || (failure.kind() == Kind.MISDIRECTED && (contact.file().isEmpty() || expectedRun() != null));
        if (targets.stream().allMatch(each -> each.hopeless)) {
            if (outOfReach != null) {
                fail(explainOutOfReach(outOfReach), null);
            } else if (contact.file().isEmpty()) {
                fail(progress(), null);
            }
        }
    }

    private void noteRefusal(Target target, OpenFailure failure) {
        // A contact file names the old run until its successor has written it, which is no reason for a warning.
        if (refusal == null
                && (failure.kind() != Kind.MISDIRECTED || contact.file().isEmpty())) {
            Faults.LOG.warn("{} for now, and will keep dialling: {}{}", subject(), target.label(), failure.reason());
        }
        refusal = failure.reason();
        // The first address to greet goes on alone, so one that refuses must not stay ahead of the others.
        targets.remove(target);
        targets.add(target);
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
                : (redial ? redialProgress() : progress()) + "; check that the listener is running, or raise "
                        + (redial ? "redial-timeout" : "connect-timeout");
        result.completeExceptionally(new DeadlineException(subject() + " within " + deadline + ": " + message));
    }

    /** A redial may be the last of several under one deadline, and so have had no time to meet the cause itself. */
    private String redialProgress() {
        boolean tried = !fileTrouble.isEmpty() || targets.stream().anyMatch(target -> target.tried);
        String state = tried ? progress() : "no time was left for another attempt";
        String cause = refusal != null ? refusal : context.lastFailures().get(contact);
        return cause == null || state.contains(cause) ? state : state + "; before that: " + cause;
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

    /** Pauses that double, with jitter so that many diallers do not retry at the same moment. */
    private static final class Backoff {
        private long pause = FIRST_PAUSE;

        long next() {
            long current = pause;
            pause = Math.min(pause * 2, LONGEST_PAUSE);
            return current - ThreadLocalRandom.current().nextLong(current / 4);
        }
    }

    /** One address, and the attempt that is under way there. */
    private final class Target implements HandshakeDriver.Owner {
        private final String address;
        private final Connector connector;
        private final Timer retry = threads.loop.timer(this::attempt);
        private final Backoff pause = new Backoff();

        private @Nullable HandshakeDriver driver;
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
            if (driver != null) {
                driver.cancel();
                driver = null;
            }
        }

        /** Returns the address as a prefix, unless the message has already given it as the contact. */
        String label() {
            return address.equals(contact.toString()) ? "" : "at " + Text.printable(address) + ", ";
        }

        String progress() {
            String step = driver != null ? driver.step() : resolving ? "looking up the address" : "";
            if (step.isEmpty()) {
                return label() + (tried ? "the last attempt failed: " + lastCause : "not tried yet");
            }
            return label() + "still " + step + (lastCause.isEmpty() ? "" : " (the last attempt: " + lastCause + ")");
        }

        private void attempt() {
            if (resolving || driver != null || result.isDone()) {
                return;
            }
            tried = true;
            resolving = true;
            threads.lookUp(() -> connector.dial(address, settings), this::dialled, this::notDialled, Faults::close);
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
            driver = new HandshakeDriver(
                    context, threads, wire, true, settings, Objects.requireNonNull(key), expectedRun(), this);
            driver.start(outOfReach == null ? Long.MAX_VALUE : OUT_OF_REACH_LIMIT);
        }

        private void notDialled(Throwable cause) {
            resolving = false;
            if (isWanted()) {
                Kind kind = cause instanceof IOException ? Kind.PASSING : Kind.FINAL;
                missed(this, new OpenFailure(kind, Faults.describe(cause)));
            }
        }

        @Override
        public void greeted(HandshakeDriver from) {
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
            return deadline.remaining();
        }

        @Override
        public void opened(HandshakeDriver from, Opened opened) {
            driver = null;
            if (!result.complete(opened)) {
                opened.discard();
            }
        }

        @Override
        public void failed(HandshakeDriver from, OpenFailure failure) {
            driver = null;
            missed(this, failure);
        }
    }
}
