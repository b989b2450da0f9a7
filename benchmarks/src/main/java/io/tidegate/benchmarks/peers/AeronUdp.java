package io.tidegate.benchmarks.peers;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Subscription;
import io.aeron.driver.Configuration;
import io.aeron.driver.MediaDriver;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;

/**
 * Aeron over UDP. Each process has a driver, which it runs between polls, and busy-spins. Terms are pre-touched, bounds checks are
 * off, and socket buffers and the window are 2 MiB. In mode {@code ethernet} its datagrams have their default size, and otherwise 32 KiB.
 */
public final class AeronUdp extends Peer {
    /** What both processes must be started with. */
    public static final List<String> JVM_FLAGS = AeronIpc.JVM_FLAGS;

    private static final int BUFFER_BYTES = 2 << 20;

    public AeronUdp() {
        super(Map.of(
                "spin",
                EnumSet.of(Work.ROUND_TRIP, Work.STREAM),
                "ethernet",
                EnumSet.of(Work.STREAM),
                "ethernet/lossy",
                EnumSet.of(Work.STREAM)));
    }

    @Override
    void far(Trial trial) throws Exception {
        try (MediaDriver driver = launch(trial);
                Aeron aeron = AeronIpc.connect(true, driver.aeronDirectoryName(), driver.sharedAgentInvoker())) {
            link(trial, driver, aeron, "far", "near").serve(trial);
        }
    }

    @Override
    Map<String, Double> near(Trial trial) throws Exception {
        try (MediaDriver driver = launch(trial);
                Aeron aeron = AeronIpc.connect(true, driver.aeronDirectoryName(), driver.sharedAgentInvoker())) {
            AeronLink link = link(trial, driver, aeron, "near", "far");
            Map<String, Double> figures = link.drive(trial);
            link.linger();
            return figures;
        }
    }

    private static MediaDriver launch(Trial trial) {
        return AeronIpc.launch(
                true,
                settings -> settings.publicationTermBufferLength(AeronIpc.TERM_BYTES)
                        .mtuLength(
                                trial.mode().startsWith("ethernet")
                                        ? Configuration.MTU_LENGTH_DEFAULT
                                        : AeronIpc.MTU_BYTES)
                        .socketRcvbufLength(BUFFER_BYTES)
                        .socketSndbufLength(BUFFER_BYTES)
                        .initialWindowLength(BUFFER_BYTES));
    }

    private static AeronLink link(Trial trial, MediaDriver driver, Aeron aeron, String own, String other)
            throws Exception {
        Subscription subscription = aeron.addSubscription("aeron:udp?endpoint=127.0.0.1:0", 1);
        Rendezvous.tell(trial, own, subscription.resolvedEndpoint());
        ExclusivePublication publication =
                aeron.addExclusivePublication("aeron:udp?endpoint=" + Rendezvous.await(trial, other), 1);
        return new AeronLink(trial, publication, subscription, driver.sharedAgentInvoker());
    }
}
