package io.tidegate.benchmarks.peers;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.ExclusivePublication;
import io.aeron.Subscription;
import io.aeron.archive.Archive;
import io.aeron.archive.ArchiveThreadingMode;
import io.aeron.archive.client.AeronArchive;
import io.aeron.archive.status.RecordingPos;
import io.aeron.driver.MediaDriver;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.Header;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Tick;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.BusySpinIdleStrategy;
import org.agrona.concurrent.status.CountersReader;

/**
 * Aeron Archive at sync level 1, over IPC. One spinning thread of the far process runs the archive and the driver. In mode
 * {@code append} the near end writes ticks and waits until the recording has them, with syncs of up to 16 MiB. In mode {@code
 * replay} it has a recording played again and again, with terms and reads that are small enough to stay in cache.
 */
public final class AeronRecording extends Peer {
    /** What both processes must be started with. */
    public static final List<String> JVM_FLAGS = AeronIpc.JVM_FLAGS;

    private static final String FINISHED = "finished";
    private static final String CONTROL = "aeron:ipc?term-length=64k";
    private static final int TICKS = 1;
    private static final int FIRST_REPLAY = 1000;
    private static final int FRAGMENTS_PER_POLL = 256;

    private int replays;

    public AeronRecording() {
        super(Map.of("append", Set.of(Work.STREAM), "replay", Set.of(Work.STREAM)));
    }

    @Override
    void far(Trial trial) throws Exception {
        try (MediaDriver driver = AeronIpc.launch(true);
                Archive archive = Archive.launch(new Archive.Context()
                        .aeronDirectoryName(driver.aeronDirectoryName())
                        .mediaDriverAgentInvoker(driver.sharedAgentInvoker())
                        .archiveDir(trial.folder().resolve("archive").toFile())
                        .controlChannelEnabled(false)
                        .archiveClientContext(new AeronArchive.Context().controlResponseChannel(CONTROL))
                        .replicationChannel("aeron:udp?endpoint=localhost:0")
                        .recordingEventsEnabled(false)
                        .threadingMode(ArchiveThreadingMode.SHARED)
                        .idleStrategySupplier(() -> BusySpinIdleStrategy.INSTANCE)
                        .fileSyncLevel(1)
                        .catalogFileSyncLevel(1)
                        .fileIoMaxLength(appends(trial) ? 16 << 20 : 1 << 20))) {
            Rendezvous.tell(trial, ADDRESS, archive.context().aeronDirectoryName());
            Rendezvous.await(trial, FINISHED);
        }
    }

    @Override
    Map<String, Double> near(Trial trial) throws Exception {
        Map<String, Double> figures;
        try (Aeron aeron = AeronIpc.connect(true, Rendezvous.await(trial, ADDRESS), null);
                AeronArchive archive = AeronArchive.connect(new AeronArchive.Context()
                        .aeron(aeron)
                        .controlRequestChannel(CONTROL)
                        .controlResponseChannel(CONTROL))) {
            var writer = new TickWriter(
                    aeron,
                    archive.addRecordedExclusivePublication(
                            "aeron:ipc?term-length=" + (appends(trial) ? "64m" : "8m"), TICKS));
            if (appends(trial)) {
                figures = Meter.throughput(trial, writer);
            } else {
                writer.send(1, Meter.RECORDED_TICKS);
                writer.awaitChecked(Meter.RECORDED_TICKS);
                figures = Meter.replays(trial, () -> replay(archive, writer));
            }
        }
        Rendezvous.tell(trial, FINISHED, "");
        return figures;
    }

    private static boolean appends(Trial trial) {
        return trial.mode().equals("append");
    }

    private long replay(AeronArchive archive, TickWriter recorded) {
        var checker = new Checker();
        long id = RecordingPos.getRecordingId(recorded.counters, recorded.counter);
        try (Subscription ticks = archive.replay(
                id, 0, recorded.publication.position(), CommonContext.IPC_CHANNEL, FIRST_REPLAY + replays++)) {
            while (checker.count < Meter.RECORDED_TICKS) {
                if (ticks.poll(checker, FRAGMENTS_PER_POLL) == 0) {
                    Watchdog.check();
                }
            }
        }
        return checker.count;
    }

    /** It belongs to the near end's main thread. */
    private static final class TickWriter implements Meter.Flow {
        final ExclusivePublication publication;
        final CountersReader counters;
        final int counter;

        private final BufferClaim claim = new BufferClaim();

        TickWriter(Aeron aeron, ExclusivePublication publication) {
            this.publication = publication;
            counters = aeron.countersReader();
            int found;
            do {
                Watchdog.check();
                found = RecordingPos.findCounterIdBySession(counters, publication.sessionId(), Aeron.NULL_VALUE);
            } while (found == CountersReader.NULL_COUNTER_ID);
            counter = found;
        }

        @Override
        public void send(long first, long last) {
            for (long number = first; number <= last; number++) {
                while (publication.tryClaim(Tick.BYTES, claim) < 0) {
                    Watchdog.check();
                }
                for (int word = 0; word < Tick.WORDS; word++) {
                    claim.buffer().putLong(claim.offset() + word * Long.BYTES, Tick.word(number, word));
                }
                claim.commit();
            }
        }

        @Override
        public void awaitChecked(long last) {
            while (counters.getCounterValue(counter) < publication.position()) {
                Watchdog.check();
            }
        }
    }

    /** It belongs to the near end's main thread. */
    private static final class Checker implements FragmentHandler {
        long count;

        @Override
        public void onFragment(DirectBuffer from, int at, int length, Header header) {
            Tick.check(
                    ++count,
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
}
