package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.KIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.SubscriberStatistics;
import io.tidegate.tests.failures.TenantMain.Load;
import io.tidegate.tests.support.Rig;
import org.junit.jupiter.api.Test;

/** A process that is slow, or of another release, troubles nobody. */
interface NeighbourChecks {
    @Test
    default void aStalledLossyProcessHoldsNobodyUpIsNamedAndIsToldOfAllThatItMissed(Rig rig) {
        int events = 2000;
        try (var slow = new Tenant(rig.route.settings("memory.receive=1MiB"));
                var fast = new Tenant(rig.route.settings(""))) {
            ConnectionManager manager = rig.manager("memory.send=4MiB");
            Publication<Load> loads = manager.publish("loads", Load.class);
            slow.ask("stall");
            slow.ask("subscribe", "loads", "queue=64KiB, overflow=drop-oldest");
            fast.ask("subscribe", "loads", "");
            rig.route.assertRan(loads.connect(Contact.parse(slow.listen(rig))));
            rig.route.assertRan(loads.connect(Contact.parse(fast.listen(rig))));

            for (int i = 0; i < events; i++) {
                try (Block block = i % 10 == 0 ? manager.allocate(512 * KIB, PATIENCE) : null) {
                    loads.submit(new Load(new byte[KIB], block), PATIENCE);
                }
                SubscriberStatistics now = account(loads, slow);
                assertThat(now.delivered() + now.dropped() + now.queued()).isEqualTo(i + 1);
            }
            loads.awaitHandled(events, PATIENCE);

            assertThat(fast.count("handled")).isEqualTo(events);
            assertThat(account(loads, fast).dropped()).isZero();
            assertThat(slow.count("handled")).isZero();
            assertThat(account(loads, slow).dropped()).isGreaterThan(events / 2);
            assertThat(account(loads, slow).holdingUp()).isFalse();
            slow.ask("resume");
            patiently().until(() -> slow.count("handled") + slow.count("missed") == events);
            patiently().until(() -> account(loads, slow).queued() == 0);
            assertThat(account(loads, slow).delivered()).isEqualTo(slow.count("handled"));
            assertThat(account(loads, slow).dropped()).isEqualTo(slow.count("missed"));
            manager.close();
        }
    }

    @Test
    default void anOldProgramAndANewOneUnderstandEachOtherInBothDirections(Rig rig) {
        try (var old = new Tenant(rig.route.settings(""))) {
            ConnectionManager manager = rig.manager("");
            var replies = manager.publish("replies", Versions.New.class);
            manager.subscribe("readings", Versions.New.class).onEvent(reading -> {
                assertThat(reading).isEqualTo(new Versions.New(1.5, null, -7, "t1"));
                replies.submit(new Versions.New(2.25, "new", Integer.MAX_VALUE, "t2"));
            });

            assertThat(old.ask("echo", rig.listen(manager)))
                    .isEqualTo(new Versions.Old("t2", Integer.MAX_VALUE, 2.25f, null).toString());
            rig.onlyConnection(manager);
            manager.close();
        }
    }

    private static SubscriberStatistics account(Publication<?> publication, Tenant subscriber) {
        return publication.statistics().stream()
                .filter(account -> account.name().startsWith(subscriber.process.pid() + "@"))
                .findFirst()
                .orElseThrow();
    }
}
