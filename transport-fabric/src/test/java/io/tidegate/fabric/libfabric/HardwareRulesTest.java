package io.tidegate.fabric.libfabric;

import static io.tidegate.fabric.testing.StrictFabric.Value.BROKEN;
import static io.tidegate.fabric.testing.StrictFabric.Value.CACHES;
import static io.tidegate.fabric.testing.StrictFabric.Value.DEAF;
import static io.tidegate.fabric.testing.StrictFabric.Value.EXTRA_MODE;
import static io.tidegate.fabric.testing.StrictFabric.Value.HOLDS_READS;
import static io.tidegate.fabric.testing.StrictFabric.Value.PINNED;
import static io.tidegate.fabric.testing.StrictFabric.Value.PIN_LIMIT;
import static io.tidegate.fabric.testing.StrictFabric.Value.VNI;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.libfabric.Rig.Fetch;
import io.tidegate.fabric.libfabric.Rig.Pair;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.fabric.testing.StrictFabric;
import io.tidegate.spi.Segment;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of providers that need a card, as {@link StrictFabric} enforces them. */
@NeedsLibfabric(headers = true)
class HardwareRulesTest {
    @RegisterExtension
    final StrictFabric fabric = new StrictFabric();

    private final Rig rig = new Rig();

    @BeforeEach
    void useTheStrictFabric() {
        rig.library = fabric.library();
    }

    @AfterEach
    void closeAndFindNothingPinned() {
        rig.close();
        assertThat(fabric.get(PINNED)).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"verbs", "efa", "cxi", "opx", "psm3"})
    void messagesAndReadsKeepTheProvidersRules(String name) throws Exception {
        Pair pair = rig.connect(name);
        rig.send(pair.near(), 20_000);
        rig.deliver(pair.near(), pair.far());

        var source = new Segment(rig.slab(1 << 20), 5, 900_000);
        Fetch read = read(pair, pair.far().lane.register(source), source.length());
        rig.until(read.outcome()::isDone);

        assertThat(read.target().view()).isEqualTo(source.view());
    }

    @Test
    void onOpxALateReaderFindsTheBodyAndAChangedGuardButNoClosedKey() throws Exception {
        Pair pair = rig.connect("opx");
        var source = new Segment(rig.slab(4096), 0, 4096);
        Guard guard = pair.far().lane.guard();
        Exposure unanswered = pair.far().lane.register(source);
        unanswered.abandon();
        rig.close(pair.far());
        source.slab().retire();

        Fetch body = read(pair, unanswered, 4096);
        var word = new Fetch(guard.address(), guard.key(), new Segment(rig.slab(8), 0, 8));
        pair.near().lane.read(word);
        rig.until(word.outcome()::isDone);

        assertThat(body.target().view()).isEqualTo(source.view());
        assertThat(word.target().view().getLong(0)).isZero();
    }

    @Test
    void onEfaAReadOfAClosedKeyIsReportedAndNotFatal() throws Exception {
        OfiProvider owner = rig.provider("efa");
        Pair pair = rig.connect(rig.provider("efa"), owner);
        var source = new Segment(rig.slab(4096), 0, 4096);
        Exposure unanswered = pair.far().lane.register(source);
        unanswered.abandon();
        source.slab().retire();

        read(pair, unanswered, 4096);

        FabricPort port = Rig.port(owner);
        rig.until(() -> port.lastStrayError().contains("a read named no region"));
    }

    @Test
    void onEfaAnAddressOutlivesItsLane() throws Exception {
        OfiProvider near = rig.provider("efa");
        OfiProvider far = rig.provider("efa");
        Pair pair = rig.connect(near, far);
        FabricPort port = Rig.port(near);

        rig.close(pair.near());
        // Only the receive buffers and the guards are left once the lanes have wound down.
        rig.until(() -> port.endpoint().registrations() == 2);

        assertThat(port.addresses().size()).as("its own and the peer's").isEqualTo(2);
    }

    @Test
    void aFailedInjectIsQuotedInTheProvidersOwnWordsWhenTheLaneEnds() throws Exception {
        Pair pair = rig.connect("efa");
        fabric.set(DEAF, 1);
        rig.send(pair.near(), 16);

        rig.until(() -> {
            rig.turn();
            pair.near().lane.beat(1_000_000_000L);
            return pair.near().failure != null;
        });

        assertThat(pair.near().failure)
                .contains("nothing has come over the fabric for 30 s", "the peer is out of reach", "security group");
    }

    @Test
    void onEfaASendWakesASleepingLoopSoThatItCanBeRepeated() throws Exception {
        var wakes = new AtomicInteger();
        OfiProvider sender = rig.provider("efa", wakes::incrementAndGet);
        Pair pair = rig.connect(sender, rig.provider("efa"));
        rig.until(() -> sender.prepareToSleep() > 100_000_000);
        int before = wakes.get();

        pair.near().offer(16);
        pair.near().flushIfRequested();

        assertThat(wakes).hasValue(before + 1);
        assertThat(sender.prepareToSleep()).isLessThan(1_000_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"efa", "opx"})
    void theOwnerIsRungForAReadOnlyIfItsCardCannotServeIt(String name) throws Exception {
        Pair pair = rig.connect(name);
        fabric.set(HOLDS_READS, 1);
        int before = pair.near().doorbells.get();

        read(pair, pair.far().lane.register(new Segment(rig.slab(64), 0, 64)), 64);
        long start = System.nanoTime();
        rig.until(() -> pair.near().doorbells.get() > before
                || (name.equals("efa") && System.nanoTime() - start > 20 * SleepPolicy.LINGER));

        assertThat(pair.near().doorbells.get() > before).isEqualTo(name.equals("opx"));
    }

    @Test
    void aTargetThatCannotBeRegisteredIsFilledThroughTheLandingBuffer() throws Exception {
        Pair pair = rig.connect("verbs");
        var source = new Segment(rig.slab(1 << 20), 3, 1_000_001);
        Exposure exposure = pair.far().lane.register(source);
        fabric.set(PIN_LIMIT, 1);

        Fetch first = read(pair, exposure, source.length());
        Fetch second = read(pair, exposure, 200_000);
        rig.until(() -> first.outcome().isDone() && second.outcome().isDone());

        assertThat(first.target().view()).isEqualTo(source.view());
        assertThat(second.target().view()).isEqualTo(source.view().limit(200_000));
    }

    @Test
    void onCxiTheJobsVniIsUsedAndAnotherIsRefusedByName() throws Exception {
        rig.environment = slingshot("11,40");
        OfiProvider stager = rig.provider("cxi");
        rig.environment = slingshot("12,40");
        rig.connect(stager, rig.provider("cxi"));
        assertThat(fabric.get(VNI)).isEqualTo(40);

        rig.environment = slingshot("13");
        assertThatThrownBy(() -> rig.connect(stager, rig.provider("cxi")))
                .hasMessageContainingAll("VNI 13", "VNI 40", "--network=job_vni");
    }

    @Test
    void anEndpointThatOpensButCannotSendIsUnavailable() {
        fabric.set(BROKEN, 2);

        assertThatThrownBy(rig.provider("verbs")::check).hasMessageContaining("a send was refused");
    }

    @Test
    void aCardThatDoesNotWorkGivesWayToTheNext() throws Exception {
        fabric.set(BROKEN, 1);

        assertThat(rig.connect("verbs").near().lane.device()).hasValue("card1");
    }

    @Test
    void verbsIsUnavailableWhileItsCacheWouldGrantWrites() {
        fabric.set(CACHES, 1);

        assertThatThrownBy(rig.provider("verbs")::check).hasMessageContaining("FI_MR_CACHE_MONITOR=disabled");
    }

    @Test
    void anAnswerThatIgnoresTheHintsIsRefused() {
        long messagePrefix = 1L << 58;
        fabric.set(EXTRA_MODE, messagePrefix);

        assertThatThrownBy(rig.provider("efa")::check).hasMessageContaining("needs the mode 0x400000000000000");
    }

    @Test
    void aNamedDeviceIsUsedAndAnUnknownOneIsRefusedWithTheChoices() throws Exception {
        assertThat(rig.connect("efa").near().lane.device()).hasValue("card0-rdm");
        rig.settings = AttrList.parse("fabric.device=card1");
        assertThat(rig.connect("efa").near().lane.device()).hasValue("card1-rdm");
        rig.settings = AttrList.parse("fabric.device=card");
        assertThatThrownBy(() -> rig.connect("efa")).hasMessageContaining("it has card0-rdm, card1-rdm");
    }

    private Fetch read(Pair pair, Exposure exposure, int length) {
        var read = new Fetch(exposure.address(), exposure.key(), new Segment(rig.slab(length + 7), 7, length));
        pair.near().lane.read(read);
        return read;
    }

    private static Map<String, String> slingshot(String vnis) {
        return Map.of("SLINGSHOT_VNIS", vnis, "SLINGSHOT_DEVICES", "card1,card0", "SLINGSHOT_SVC_IDS", "5,6");
    }
}
