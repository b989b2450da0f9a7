package io.tidegate.benchmarks.peers;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.ImageFragmentAssembler;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import io.tidegate.benchmarks.trial.Tick;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.BusySpinIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** An exclusive publication one way and an image the other, owned by the thread that made them. */
final class AeronLink extends Link {
    private final Trial trial;
    private final @Nullable AgentInvoker driver;
    private final IdleStrategy idle;
    private final ExclusivePublication publication;
    private final Image image;
    private final FragmentHandler handler;
    private final int fragmentsPerPoll;
    private final int pollsPerDriverTurn;
    private final BufferClaim claim = new BufferClaim();
    private final UnsafeBuffer small = new UnsafeBuffer(Messages.allocate(Tick.BYTES));
    private final UnsafeBuffer large = new UnsafeBuffer();
    private int polls;
    private boolean received;

    /** Connects both ways. A driver that is given has no thread, and is run by this link. */
    AeronLink(Trial trial, Aeron aeron, int sendOn, int receiveOn, @Nullable AgentInvoker driver) {
        this(
                trial,
                aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, sendOn),
                aeron.addSubscription(CommonContext.IPC_CHANNEL, receiveOn),
                driver);
    }

    AeronLink(Trial trial, ExclusivePublication publication, Subscription subscription, @Nullable AgentInvoker driver) {
        this.trial = trial;
        this.publication = publication;
        this.driver = driver;
        boolean bulk = trial.work() == Work.BULK;
        idle = AeronIpc.spins(trial) ? BusySpinIdleStrategy.INSTANCE : new BackoffIdleStrategy();
        FragmentHandler whole = (buffer, at, length, header) -> onMessage(buffer, at, length);
        handler = bulk ? new ImageFragmentAssembler(whole, trial.bytes(), true) : whole;
        // Only the driver moves the sender's limit, so it needs a turn before a window of data has been taken. Round
        // trips move little data, and a rare turn keeps the driver out of their percentiles.
        fragmentsPerPoll = bulk && driver != null ? 1 : 256;
        boolean driverCarries = !publication.channel().equals(CommonContext.IPC_CHANNEL);
        pollsPerDriverTurn = driverCarries ? 1 : trial.work() == Work.ROUND_TRIP ? 16_384 : bulk ? 16 : 64;
        while (subscription.hasNoImages() || publication.availableWindow() <= 0) {
            runDriver();
            Watchdog.check();
            LockSupport.parkNanos(100_000);
        }
        image = subscription.imageAtIndex(0);
    }

    @Override
    void sendTick(long number) {
        idle.reset();
        while (refused(publication.tryClaim(Tick.BYTES, claim))) {
            pause();
        }
        putTick(claim.buffer(), claim.offset(), number);
        claim.commit();
    }

    @Override
    void sendPayload(ByteBuffer payload) {
        large.wrap(payload);
        offer(large, payload.remaining());
    }

    @Override
    void sendMark(long mark) {
        small.putLong(0, mark);
        offer(small, Messages.MARK_BYTES);
    }

    @Override
    void receive() {
        received = false;
        idle.reset();
        while (!received) {
            if (image.poll(handler, fragmentsPerPoll) == 0) {
                pause();
            } else {
                idle.reset();
                countPoll();
            }
        }
    }

    /** Runs the driver for a while, so that the last message leaves, and is repaired if need be. */
    void linger() {
        for (int i = 0; i < 2000; i++) {
            runDriver();
            LockSupport.parkNanos(100_000);
        }
    }

    private void offer(DirectBuffer message, int length) {
        idle.reset();
        while (refused(publication.offer(message, 0, length))) {
            pause();
        }
    }

    static boolean refused(long result) {
        if (result < 0 && result != Publication.BACK_PRESSURED && result != Publication.ADMIN_ACTION) {
            throw new IllegalStateException("Aeron cannot send: " + Publication.errorString(result));
        }
        return result < 0;
    }

    private void pause() {
        if (image.isClosed()) {
            throw new IllegalStateException("the other process left before the trial ended");
        }
        Watchdog.check();
        countPoll();
        idle.idle();
    }

    private void countPoll() {
        if (++polls == pollsPerDriverTurn) {
            polls = 0;
            runDriver();
        }
    }

    private void runDriver() {
        if (driver != null) {
            driver.invoke();
        }
    }

    private void onMessage(DirectBuffer from, int at, int length) {
        received = true;
        if (length == Messages.MARK_BYTES) {
            onMark(from.getLong(at));
        } else if (trial.work() == Work.BULK) {
            trial.payload().check(from.byteBuffer().slice(from.wrapAdjustment() + at, length), next(), trial.bytes());
        } else {
            Messages.checkLength(length, Tick.BYTES);
            Tick.check(
                    next(),
                    from.getLong(at),
                    from.getLong(at + 8),
                    from.getLong(at + 16),
                    from.getLong(at + 24),
                    from.getLong(at + 32),
                    from.getLong(at + 40),
                    from.getLong(at + 48),
                    from.getLong(at + 56));
        }
    }

    private static void putTick(MutableDirectBuffer to, int at, long number) {
        for (int i = 0; i < Tick.WORDS; i++) {
            to.putLong(at + i * Long.BYTES, Tick.word(number, i));
        }
    }
}
