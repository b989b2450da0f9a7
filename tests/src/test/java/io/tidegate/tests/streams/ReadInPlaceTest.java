package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.MOMENT;
import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.DeadlineException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Blocks that are read in the publisher's memory, which is not reused until they are closed. */
class ReadInPlaceTest {
    private static final int BYTES = 1 << 20;

    @RegisterExtension
    final Rig rig = new Rig(Route.FABRIC_LOCAL);

    private Rig.Pair pair;
    private Publication<Image> publication;
    private Subscription<Image> images;

    record Image(Block pixels, Block empty) {}

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "read-in-place=true; ; true",
                "read-in-place=false; ; false",
                "read-in-place=true, overflow=latest; ; false",
                "read-in-place=true; pull.rate=1GiB; false"
            })
    void onlyALosslessSubscriberWithNoScheduleThatAsksSeesThePublishersOwnMemory(
            String subscription, String receiver, boolean shared) {
        open("", receiver == null ? "" : receiver, subscription);
        try (Block pixels = pair.sender().allocate(BYTES);
                Block empty = pair.sender().allocate(0)) {
            ByteBuffer stray = pixels.buffers()[0].putLong(0, 1);
            publication.submit(new Image(pixels, empty));
            Block received = images.next(PATIENCE).pixels();
            assertThat(received.getLong(0)).isOne();

            stray.putLong(0, 2);

            assertThat(received.getLong(0)).isEqualTo(shared ? 2 : 1);
            assertThat(received.buffers()[0].isReadOnly()).isTrue();
        }
    }

    @Test
    void aRetainedBlockKeepsThePublishersMemoryUntilItIsClosed() {
        open("memory.send=1MiB", "memory.receive=64KiB", "read-in-place=true");
        submit(1);
        Block kept = images.next(PATIENCE).pixels().retain();
        images.acknowledge();
        publication.awaitHandled(1, PATIENCE);

        assertThatThrownBy(() -> pair.sender().allocate(BYTES, MOMENT)).isInstanceOf(DeadlineException.class);
        assertThat(kept.getLong(BYTES - 8)).isOne();
        kept.close();

        submit(2);
        assertThat(images.next(PATIENCE).pixels().getLong(BYTES - 8)).isEqualTo(2);
    }

    @Test
    void manyMayBeKeptAndTheyOutliveTheirPublisher() {
        open("", "", "read-in-place=true");
        List<Block> kept = new ArrayList<>();
        for (int number = 1; number <= 100; number++) {
            submit(number);
            kept.add(images.next(PATIENCE).pixels().retain());
        }
        publication.end();
        assertThat(images.next(PATIENCE)).isNull();

        pair.sender().close();

        for (int number = 1; number <= 100; number++) {
            try (Block block = kept.get(number - 1)) {
                assertThat(block.getLong(BYTES - 8)).isEqualTo(number);
            }
        }
    }

    @Test
    void closingTheSubscriptionGivesBackWhatItHadNotTaken() {
        open("memory.send=3MiB", "", "read-in-place=true");
        for (int number = 1; number <= 3; number++) {
            submit(number);
        }
        images.next(PATIENCE);

        images.close();

        try (Block all = pair.sender().allocate(3 * BYTES, PATIENCE)) {
            assertThat(all.length()).isEqualTo(3 * BYTES);
        }
        assertThatThrownBy(publication::close).hasMessageContaining("3 events");
    }

    @ParameterizedTest
    @CsvSource({"transport=socket", "transport=fabric"})
    void aBorrowedBlockCanBePassedOn(String transport) {
        open("", "", "read-in-place=true");
        ConnectionManager last = rig.manager(AttrList.parse(transport));
        Subscription<Image> copies = last.subscribe("copies", Image.class).open();
        Publication<Image> onward = pair.receiver().publish("copies", Image.class, AttrList.parse(transport));
        onward.connect(rig.listen(last));
        submit(7);

        onward.submit(images.next(PATIENCE));
        images.acknowledge();

        assertThat(copies.next(PATIENCE).pixels().getLong(BYTES - 8)).isEqualTo(7);
    }

    @Test
    void aStalledViewerBehindARelayNeverHoldsUpTheFirstPublisher() {
        open("memory.send=2MiB", "close-timeout=20ms", "read-in-place=true");
        ConnectionManager viewer = rig.manager("overflow=drop-oldest, pull.rate=10KB");
        viewer.subscribe("copies", Image.class).open();
        Publication<Image> onward = pair.receiver().publish("copies", Image.class, AttrList.parse("retain=5"));
        onward.connect(rig.listen(viewer));

        for (int number = 1; number <= 20; number++) {
            submit(number);
            assertThat(onward.submit(images.next(PATIENCE))).isEqualTo(number);
            images.acknowledge();
        }
    }

    private void open(String sender, String receiver, String subscription) {
        pair = rig.pair(sender, receiver);
        images = pair.receiver()
                .subscribe("images", Image.class, AttrList.parse(subscription))
                .open();
        publication = pair.publish("images", Image.class);
    }

    private void submit(long number) {
        try (Block pixels = pair.sender().allocate(BYTES, PATIENCE);
                Block empty = pair.sender().allocate(0)) {
            pixels.putLong(BYTES - 8, number);
            publication.submit(new Image(pixels, empty));
        }
    }
}
