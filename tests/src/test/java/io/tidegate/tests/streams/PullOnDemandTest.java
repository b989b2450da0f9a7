package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.Ranges;
import io.tidegate.Receipt;
import io.tidegate.Subscription;
import io.tidegate.WithdrawnException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Cube;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What pulls on demand cost on the wire, and how they meet the other terms of a stream. */
class PullOnDemandTest {
    private static final int SIDE = 128;
    private static final long ROW = 8 * SIDE;
    private static final long PLANE = ROW * SIDE;
    private static final Ranges EVERY_OTHER = Ranges.of(8, 8).repeat(4, 16);

    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    static Stream<Ranges> selections() {
        return Stream.of(
                Ranges.of(64 * PLANE, PLANE),
                Ranges.of(8 * 64, 8).repeat(SIDE, ROW).repeat(SIDE, PLANE),
                Ranges.of(10 * PLANE + 10 * ROW + 80, 8 * 32).repeat(32, ROW).repeat(32, PLANE));
    }

    @ParameterizedTest
    @MethodSource("selections")
    void theWireCarriesLittleMoreThanTheSelection(Ranges ranges) {
        ConnectionManager sender = rig.manager("");
        Publication<Cube> publication = sender.publish("cubes", Cube.class);
        Relay relay = rig.relay(rig.listen(sender));
        Subscription<Cube> cubes = rig.manager("")
                .subscribe("cubes", Cube.class)
                .from(relay.contact())
                .pullOnDemand()
                .open();
        long before = relay.bytes();

        Cube.submit(sender, publication, 1, SIDE, "");
        cubes.next(PATIENCE).assertPulls(ranges);
        cubes.acknowledge();

        assertThat(relay.bytes() - before).isBetween(ranges.length(), ranges.length() * 105 / 100);
    }

    @ParameterizedTest
    @CsvSource({"2, 0, false", "32, 0, true", "32, 200000, false", "32, 200000, true"})
    void theSameCodeReadsSmallBlocksLongValuesAndAManagersOwn(int side, int noteLength, boolean own) {
        Rig.Pair pair = rig.pair();
        ConnectionManager receiver = own ? pair.sender() : pair.receiver();
        Subscription<Cube> cubes =
                receiver.subscribe("cubes", Cube.class).pullOnDemand().open();
        Publication<Cube> publication = own ? receiver.publish("cubes", Cube.class) : pair.publish("cubes", Cube.class);

        Cube.submit(pair.sender(), publication, 3, side, "n".repeat(noteLength));

        Cube cube = cubes.next(PATIENCE);
        assertThat(cube.note()).hasSize(noteLength);
        cube.assertPulls(EVERY_OTHER);
        cube.assertPulls(Ranges.of(0, cube.cells().length()));
        cubes.acknowledge();
    }

    @Test
    void aPublisherClosesOnlyOnceARetainedBlockIsClosed() throws Exception {
        Rig.Pair pair = rig.pair();
        Subscription<Cube> cubes =
                pair.receiver().subscribe("cubes", Cube.class).pullOnDemand().open();
        Publication<Cube> publication = pair.publish("cubes", Cube.class);
        Cube.submit(pair.sender(), publication, 1, 32, "");
        publication.end();
        var kept = new Cube(1, "", cubes.next(PATIENCE).cells().retain());
        assertThat(cubes.next(PATIENCE)).isNull();

        CompletableFuture<Void> closing = CompletableFuture.runAsync(pair.sender()::close);
        patiently().during(MOMENT).until(() -> !closing.isDone());
        kept.assertPulls(EVERY_OTHER);
        kept.cells().close();

        closing.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    @Test
    void aViewerThatSitsOnAnEventNeverHoldsUpThePublisher() {
        Rig.Pair pair = rig.pair("memory.send=1MiB", "overflow=latest");
        Subscription<Cube> cubes =
                pair.receiver().subscribe("cubes", Cube.class).pullOnDemand().open();
        Publication<Cube> publication = pair.publish("cubes", Cube.class);
        Cube.submit(pair.sender(), publication, 1, 48, "");
        Cube stale = cubes.next(PATIENCE);

        for (int step = 2; step <= 20; step++) {
            Cube.submit(pair.sender(), publication, step, 48, "");
        }

        assertThatThrownBy(() -> stale.assertPulls(EVERY_OTHER)).isInstanceOf(WithdrawnException.class);
        Cube newest = cubes.next(PATIENCE);
        assertThat(newest.step()).isEqualTo(20);
        assertThat(cubes.info().missed()).isEqualTo(18);
        newest.assertPulls(EVERY_OTHER);
    }

    @Test
    void anEventWhosePullIsCutOffComesAgainAndUsesNoRetry() {
        ConnectionManager sender = rig.manager("");
        Publication<Cube> publication = sender.publish("cubes", Cube.class);
        Relay relay = rig.relay(rig.listen(sender));
        var cut = new AtomicBoolean();
        List<Long> handled = new CopyOnWriteArrayList<>();
        Subscription<Cube> cubes = rig.manager("delivery=at-least-once, retries=0")
                .subscribe("cubes", Cube.class)
                .from(relay.contact())
                .pullOnDemand()
                .onEvent(cube -> {
                    if (cube.step() == 2 && !cut.getAndSet(true)) {
                        relay.cut();
                    }
                    cube.assertPulls(EVERY_OTHER);
                    handled.add(cube.step());
                });

        for (int step = 1; step <= 4; step++) {
            Cube.submit(sender, publication, step, 32, "");
        }
        publication.end();
        publication.close();

        cubes.awaitEnd(PATIENCE);
        assertThat(handled.stream().distinct()).containsExactly(1L, 2L, 3L, 4L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatAClosingLogWithdrewComesAgainWithItsNextPublication(boolean ended) {
        ConnectionManager sender = rig.manager("");
        AttrList logged = AttrList.parse("close-timeout=50ms, log=" + rig.file("log"));
        Publication<Cube> first = sender.publish("cubes", Cube.class, logged);
        Subscription<Cube> cubes = rig.manager("delivery=at-least-once, retries=0")
                .subscribe("cubes", Cube.class, AttrList.parse("subscriber=analysis"))
                .from(rig.listen(sender))
                .pullOnDemand()
                .open();
        for (int step = 1; step <= 3; step++) {
            first.awaitStored(Cube.submit(sender, first, step, 32, ""), PATIENCE);
        }
        Cube cut = cubes.next(PATIENCE);
        Receipt receipt = cubes.info().defer();
        if (ended) {
            first.end();
        }
        catchThrowable(first::close);
        Throwable thrown = catchThrowable(() -> cut.assertPulls(EVERY_OTHER));
        assertThat(thrown).isInstanceOf(WithdrawnException.class);
        receipt.fail(thrown);

        sender.publish("cubes", Cube.class, logged);

        for (int step = 1; step <= 3; step++) {
            Cube cube = cubes.next(PATIENCE);
            assertThat(cube.step()).isEqualTo(step);
            cube.assertPulls(EVERY_OTHER);
        }
        cubes.acknowledge();
    }

    @Test
    void longValuesThatWaitLeaveTheMemoryToTheEventInHand() {
        Rig.Pair pair = rig.pair("", "memory.receive=1MiB");
        Subscription<Cube> cubes =
                pair.receiver().subscribe("cubes", Cube.class).pullOnDemand().open();
        Publication<Cube> publication = pair.publish("cubes", Cube.class);
        for (int step = 1; step <= 20; step++) {
            Cube.submit(pair.sender(), publication, step, 40, "n".repeat(step == 2 ? 500_000 : 100_000));
        }

        for (int step = 1; step <= 20; step++) {
            Cube cube = cubes.next(PATIENCE);
            cube.assertPulls(Ranges.of(0, cube.cells().length()));
        }
        cubes.acknowledge();
    }

    @Test
    void aLogIsReplayedInRangesToo() {
        ConnectionManager sender = rig.manager("");
        Publication<Cube> publication = sender.publish("cubes", Cube.class, AttrList.parse("log=" + rig.file("log")));
        publication.awaitStored(Cube.submit(sender, publication, 1, 32, ""), PATIENCE);
        ConnectionManager receiver = rig.manager("");

        try (Subscription<Cube> cubes = receiver.subscribe("cubes", Cube.class, AttrList.parse("start=earliest"))
                .from(rig.listen(sender))
                .pullOnDemand()
                .open()) {
            cubes.next(PATIENCE).assertPulls(EVERY_OTHER);
            cubes.acknowledge();
        }

        assertThat(receiver.statistics().pulls().pulledBytes()).isEqualTo(EVERY_OTHER.length());
    }

    @Test
    void aBlockThatIsNotHereEmptiesNoFileAndIsNotPassedOn() throws IOException {
        Rig.Pair pair = rig.pair();
        Subscription<Cube> cubes =
                pair.receiver().subscribe("cubes", Cube.class).pullOnDemand().open();
        Cube.submit(pair.sender(), pair.publish("cubes", Cube.class), 1, 2, "");
        Path file = Files.writeString(rig.file("kept"), "precious");
        Cube cube = cubes.next(PATIENCE);

        assertThatThrownBy(() -> cube.cells().writeTo(file)).hasMessageContaining("still at its publisher");
        assertThatThrownBy(() -> pair.receiver()
                        .publish("onward", Cube.class, AttrList.parse("retain=1"))
                        .submit(cube))
                .hasMessageContaining("still at its publisher");

        assertThat(file).hasContent("precious");
        cubes.acknowledge();
    }

    @Test
    void deadLettersAreRefusedAtOnce() {
        var builder = rig.manager("").subscribe("cubes", Cube.class, AttrList.parse("dead-letter=failed"));

        assertThatThrownBy(builder::pullOnDemand).hasMessageContaining("dead-letter and pullOnDemand");
    }
}
