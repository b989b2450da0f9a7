package io.tidegate.benchmarks.peers;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.Header;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Quote;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.BusySpinIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.YieldingIdleStrategy;
import org.jspecify.annotations.Nullable;

/**
 * Aeron IPC doing a typed stream's work: it writes each field of a new record, and every subscriber makes the record
 * again. It is tuned as {@link AeronIpc}'s mode {@code spin}. The mode is the number of subscribers, each a thread of the
 * far process; they spin if there is one, and else yield. The mode {@code varied} is one with many different texts.
 */
public final class AeronQuotes extends Peer {
    /** What both processes must be started with. */
    public static final List<String> JVM_FLAGS = AeronIpc.JVM_FLAGS;

    private static final int QUOTES = 1;
    private static final int ANSWERS = 2;
    private static final int SYMBOL = 36;
    private static final int FRAGMENTS_PER_POLL = 256;
    private static final int POLLS_PER_DRIVER_TURN = 64;

    public AeronQuotes() {
        super(Map.of("1", Set.of(Work.STREAM), "4", Set.of(Work.STREAM), "varied", Set.of(Work.STREAM)));
    }

    @Override
    void far(Trial trial) throws Exception {
        try (MediaDriver driver = AeronIpc.launch(true);
                Aeron aeron = AeronIpc.connect(true, driver.aeronDirectoryName(), driver.sharedAgentInvoker())) {
            AgentInvoker invoker = driver.sharedAgentInvoker();
            List<Subscription> subscriptions = IntStream.range(0, Quote.subscribers(trial))
                    .mapToObj(i -> aeron.addSubscription(CommonContext.IPC_CHANNEL, QUOTES))
                    .toList();
            Rendezvous.tell(trial, ADDRESS, driver.aeronDirectoryName());
            List<QuoteReader> readers = new ArrayList<>();
            for (Subscription subscription : subscriptions) {
                ExclusivePublication answers = aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, ANSWERS);
                while (subscription.hasNoImages() || answers.availableWindow() <= 0) {
                    invoker.invoke();
                    nap();
                }
                readers.add(new QuoteReader(subscription.imageAtIndex(0), answers, trial));
            }
            List<FutureTask<Boolean>> others = new ArrayList<>();
            for (QuoteReader reader : readers.subList(1, readers.size())) {
                var task = new FutureTask<>(() -> reader.run(null), true);
                var thread = new Thread(task);
                thread.setDaemon(true);
                thread.start();
                others.add(task);
            }
            readers.get(0).run(invoker);
            for (FutureTask<Boolean> other : others) {
                other.get();
            }
        }
    }

    @Override
    Map<String, Double> near(Trial trial) throws Exception {
        try (Aeron aeron = AeronIpc.connect(true, Rendezvous.await(trial, ADDRESS), null)) {
            Subscription answers = aeron.addSubscription(CommonContext.IPC_CHANNEL, ANSWERS);
            ExclusivePublication quotes = aeron.addExclusivePublication(CommonContext.IPC_CHANNEL, QUOTES);
            while (answers.imageCount() < Quote.subscribers(trial) || quotes.availableWindow() <= 0) {
                nap();
            }
            var writer = new QuoteWriter(quotes, answers, trial);
            Map<String, Double> figures = Meter.throughput(trial, writer);
            writer.marks.send(Messages.END);
            return figures;
        }
    }

    private static IdleStrategy idle(Trial trial) {
        return Quote.subscribers(trial) == 1 ? BusySpinIdleStrategy.INSTANCE : YieldingIdleStrategy.INSTANCE;
    }

    private static void nap() {
        Watchdog.check();
        LockSupport.parkNanos(100_000);
    }

    /** Claims room in a publication. It belongs to one thread. */
    private record Claims(ExclusivePublication publication, IdleStrategy idle, BufferClaim claim) {
        BufferClaim take(int bytes) {
            while (AeronLink.refused(publication.tryClaim(bytes, claim))) {
                Watchdog.check();
                idle.idle();
            }
            return claim;
        }

        void send(long mark) {
            take(Messages.MARK_BYTES).buffer().putLong(claim.offset(), mark);
            claim.commit();
        }
    }

    /** It belongs to the near end's main thread. */
    private static final class QuoteWriter implements Meter.Flow {
        private final Claims marks;
        private final Subscription answers;
        private final int symbols;

        QuoteWriter(ExclusivePublication quotes, Subscription answers, Trial trial) {
            symbols = Quote.symbols(trial);
            marks = new Claims(quotes, idle(trial), new BufferClaim());
            this.answers = answers;
        }

        @Override
        public void send(long first, long last) {
            for (long number = first; number <= last; number++) {
                write(Quote.of(number, symbols));
            }
        }

        @Override
        public void awaitChecked(long last) {
            marks.send(last);
            for (int left = answers.imageCount(); left > 0; marks.idle.idle()) {
                left -= answers.poll((from, at, length, header) -> Messages.checkMark(from.getLong(at), last), left);
                Watchdog.check();
            }
        }

        private void write(Quote quote) {
            BufferClaim claim =
                    marks.take(SYMBOL + Integer.BYTES + quote.symbol().length());
            MutableDirectBuffer to = claim.buffer();
            int at = claim.offset();
            to.putLong(at, quote.number());
            to.putLong(at + 8, quote.time());
            to.putDouble(at + 16, quote.bid());
            to.putDouble(at + 24, quote.ask());
            to.putInt(at + 32, quote.size());
            to.putStringAscii(at + SYMBOL, quote.symbol());
            claim.commit();
        }
    }

    /** One subscriber. It belongs to the thread that runs it. */
    private static final class QuoteReader implements FragmentHandler {
        private final Image image;
        private final Claims answers;
        private final int symbols;
        private long checked;
        private boolean ended;

        QuoteReader(Image image, ExclusivePublication answers, Trial trial) {
            symbols = Quote.symbols(trial);
            this.image = image;
            this.answers = new Claims(answers, idle(trial), new BufferClaim());
        }

        void run(@Nullable AgentInvoker driver) {
            for (long polls = 1; !ended; polls++) {
                int fragments = image.poll(this, FRAGMENTS_PER_POLL);
                if (fragments == 0) {
                    Watchdog.check();
                    answers.idle.idle();
                }
                // Only the driver moves the sender's limit. A thread that has yielded may have been away for long.
                if (driver != null && (polls % POLLS_PER_DRIVER_TURN == 0 || (fragments == 0 && yields()))) {
                    driver.invoke();
                }
            }
        }

        @Override
        public void onFragment(DirectBuffer from, int at, int length, Header header) {
            if (length != Messages.MARK_BYTES) {
                read(from, at).check(++checked, symbols);
            } else if (from.getLong(at) == Messages.END) {
                ended = true;
            } else {
                answers.send(checked);
            }
        }

        private boolean yields() {
            return answers.idle instanceof YieldingIdleStrategy;
        }

        private static Quote read(DirectBuffer from, int at) {
            return new Quote(
                    from.getLong(at),
                    from.getLong(at + 8),
                    from.getDouble(at + 16),
                    from.getDouble(at + 24),
                    from.getInt(at + 32),
                    from.getStringAscii(at + SYMBOL));
        }
    }
}
