package io.tidegate.benchmarks.peers;

import io.aeron.Aeron;
import io.aeron.CommonContext;
import io.aeron.RethrowingErrorHandler;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.io.File;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.agrona.IoUtil;
import org.agrona.concurrent.AgentInvoker;
import org.jspecify.annotations.Nullable;

/**
 * Aeron over shared memory, with its driver in the far process. In mode {@code spin} both ends busy-spin, the far one
 * runs the driver between polls, terms are pre-touched and bounds checks are off. In mode {@code defaults} the driver
 * has its own threads, and both ends back off.
 */
public final class AeronIpc extends Peer {
    /** What both processes must be started with. */
    public static final List<String> JVM_FLAGS = List.of(
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED", "--add-opens=java.base/java.util.zip=ALL-UNNAMED");

    private static final int OUTWARD = 1;
    private static final int BACK = 2;

    /** The smallest term that takes a message of 1 MiB, and so the kindest to the cache. */
    static final int TERM_BYTES = 8 << 20;

    static final int MTU_BYTES = 32 << 10;

    public AeronIpc() {
        super(Map.of("spin", EnumSet.allOf(Work.class), "defaults", EnumSet.allOf(Work.class)));
    }

    static boolean spins(Trial trial) {
        return !trial.mode().equals("defaults");
    }

    @Override
    void far(Trial trial) throws Exception {
        try (MediaDriver driver = launch(spins(trial))) {
            AgentInvoker invoker = spins(trial) ? driver.sharedAgentInvoker() : null;
            try (Aeron aeron = connect(spins(trial), driver.aeronDirectoryName(), invoker)) {
                Rendezvous.tell(trial, ADDRESS, driver.aeronDirectoryName());
                new AeronLink(trial, aeron, BACK, OUTWARD, invoker).serve(trial);
            }
        }
    }

    @Override
    Map<String, Double> near(Trial trial) throws Exception {
        try (Aeron aeron = connect(spins(trial), Rendezvous.await(trial, ADDRESS), null)) {
            return new AeronLink(trial, aeron, OUTWARD, BACK, null).drive(trial);
        }
    }

    static MediaDriver launch(boolean tuned) {
        return launch(tuned, UnaryOperator.identity());
    }

    static MediaDriver launch(boolean tuned, UnaryOperator<MediaDriver.Context> more) {
        setBoundsChecks(tuned);
        var settings = new MediaDriver.Context()
                .aeronDirectoryName(CommonContext.generateRandomDirName())
                .dirDeleteOnShutdown(true);
        if (tuned) {
            settings.threadingMode(ThreadingMode.INVOKER)
                    .ipcTermBufferLength(TERM_BYTES)
                    .ipcMtuLength(MTU_BYTES)
                    .termBufferSparseFile(false);
        }
        // A trial that is stopped never closes its driver.
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> IoUtil.delete(new File(settings.aeronDirectoryName()), true)));
        return MediaDriver.launch(more.apply(settings));
    }

    /** Agrona reads this once, when its first buffer is made. */
    private static void setBoundsChecks(boolean tuned) {
        System.setProperty("agrona.disable.bounds.checks", Boolean.toString(tuned));
    }

    static Aeron connect(boolean tuned, String folder, @Nullable AgentInvoker driver) {
        setBoundsChecks(tuned);
        return Aeron.connect(new Aeron.Context()
                .aeronDirectoryName(folder)
                .driverAgentInvoker(driver)
                .preTouchMappedMemory(tuned)
                // Otherwise a failed check is logged, and polling goes on.
                .subscriberErrorHandler(new RethrowingErrorHandler()));
    }
}
