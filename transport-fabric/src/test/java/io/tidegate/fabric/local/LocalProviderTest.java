package io.tidegate.fabric.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.fakes.Bodies;
import io.tidegate.fabric.fakes.FakeEnd;
import io.tidegate.fabric.fakes.FakeEnd.Announced;
import io.tidegate.fabric.fakes.FakePair;
import io.tidegate.fabric.fetch.Fetch;
import io.tidegate.fabric.nativecalls.Libc;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.shm.SharedFile;
import io.tidegate.fabric.shm.SharedFolder;
import io.tidegate.fabric.shm.SharedName;
import io.tidegate.fabric.shm.SharedName.Kind;
import io.tidegate.spi.Body;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocalProviderTest {
    private static final int LENGTH = 3_000_017;
    private static final int SEGMENT = 1_200_003;

    @TempDir
    Path folder;

    @Test
    void ringsAreUnlinkedOnceBothEndsHaveStarted() throws Exception {
        try (FakePair pair = connect(false, false)) {
            assertThat(folder).isEmptyDirectory();
            pair.transfer(Bodies.random(1, 1));
        }
    }

    @Test
    void aSharedSlabIsCopiedFromItsMappingUntilItIsRetired() throws Exception {
        try (FakePair pair = connect(false, false)) {
            Slab slab = sharedSlab();
            pair.transfer(Bodies.random(slab, LENGTH, SEGMENT));
            assertThat(fetches(pair)).isZero();
            slab.retire();
            pair.runUntil(() -> pair.sender.sentByType.get(Retire.TYPE) == 1);
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Test
    void privateMemoryIsReadFromTheProcessWhereThatIsAllowed() throws Exception {
        requireNativeCalls();
        try (FakePair pair = connect(true, true)) {
            pair.transfer(Bodies.random(LENGTH, SEGMENT));
            assertThat(fetches(pair)).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"false,true", "true,false"})
    void privateMemoryGoesThroughTheRingIfEitherEndSaysSo(boolean sender, boolean receiver) throws Exception {
        requireNativeCalls();
        try (FakePair pair = connect(sender, receiver)) {
            pair.transfer(Bodies.random(LENGTH, SEGMENT));
            assertThat(fetches(pair)).isGreaterThanOrEqualTo(LENGTH / Fetch.MOST);
        }
    }

    @Test
    void theRingCarriesOnlyTheChunksThatTheScheduleAdmits() throws Exception {
        try (FakePair pair = connect(false, false)) {
            pair.receiver.allowChunks(1);
            Announced offer = pair.offer(Bodies.random(LENGTH, LENGTH));
            pair.runUntil(() -> fetches(pair) > 0 && pair.receiver.chunksInFlight.get() == 0);
            ByteBuffer rest = Bodies.contents(pair.lastPull().target).position((int) pair.lastPull().handedOut);
            assertThat(rest).isEqualTo(ByteBuffer.allocate(LENGTH - (1 << 20)));
            pair.receiver.allowChunks(2);
            pair.runUntil(() -> offer.outcome != null);
            assertThat(Bodies.contents(pair.lastPull().target)).isEqualTo(Bodies.contents(offer.body));
        }
    }

    @Test
    void aLinkInPlaceOfASlabIsNotFollowed(@TempDir Path elsewhere) throws Exception {
        try (FakePair pair = connect(false, false)) {
            SharedSlab slab = (SharedSlab) sharedSlab();
            try (var names = Files.newDirectoryStream(folder, "*-slab-*")) {
                Path name = names.iterator().next();
                Files.delete(name);
                Files.createSymbolicLink(name, Files.write(elsewhere.resolve("other"), new byte[1000]));
            }
            pair.transfer(Bodies.random(slab, 100, 100));
            assertThat(fetches(pair)).isOne();
            slab.retire();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSenderThatLeftBeforeTheLastChunkFailsThePull(boolean shared) throws Exception {
        requireNativeCalls();
        Slab slab = shared ? sharedSlab() : new Slab(ByteBuffer.allocateDirect(LENGTH + 100));
        try (FakePair pair = connect(true, true)) {
            Body body = Bodies.random(slab, LENGTH, SEGMENT);
            pair.receiver.allowChunks(2);
            pair.offer(body);
            pair.runUntil(() -> !pair.receiver.announced.isEmpty() && pair.lastPull().handedOut == 2 << 20);
            FakePair.closeLink(pair.sender);
            pair.receiver.allowChunks(1);
            pair.runUntil(() -> pair.lastPull().outcome != null);
            assertThat(pair.lastPull().outcome).contains("went away");
        } finally {
            slab.retire();
        }
    }

    @Test
    void aProcessIsReadOnlyWhileItHoldsThePeersRing() throws Exception {
        requireNativeCalls();
        SharedFolder shared = new SharedFolder(folder);
        SharedFile ring = shared.create(Kind.RING, 4096);
        shared.remove(ring);
        SharedFile foreign = new SharedFile(new SharedName("0".repeat(16), Kind.RING, 1), ring.memory(), ring.user());
        ByteBuffer token = ByteBuffer.allocate(LocalSetup.TOKEN_BYTES);
        Segment target = Bodies.blank(8, 8).segments().get(0);
        long address = Libc.addressOf(ring.memory());
        int self = (int) ProcessHandle.current().pid();

        assertThat(new PeerProcess(self, foreign, token).copy(address, target)).isFalse();
        PeerProcess peer = new PeerProcess(self, ring, token);
        assertThat(peer.copy(address, target)).isTrue();
        ring.memory().put(0, (byte) 1);
        assertThat(peer.copy(address, target)).isFalse();
    }

    @Test
    void aFetchOfMemoryThatIsNotExposedEndsTheConnection() throws Exception {
        try (FakePair pair = connect(false, false)) {
            pair.receiver.allowChunks(0);
            pair.offer(Bodies.random(100, 100));
            pair.receiver.send(Fetch.TYPE, Frames.CRITICAL, new Fetch(0, 1, 10).encode());
            pair.runUntil(() -> !pair.sender.failures.isEmpty());
            assertThat(pair.sender.failures.get(0)).contains("FETCH of 10 bytes at -3");
            assertThat(pair.sender.sentByType.get(Fetch.DATA_TYPE)).isZero();
        }
    }

    @Test
    void dataThatWasNotAskedForEndsTheConnection() throws Exception {
        try (FakePair pair = connect(false, false)) {
            pair.sender.send(Fetch.DATA_TYPE, Frames.CRITICAL, ByteBuffer.allocate(10));
            pair.runUntil(() -> !pair.receiver.failures.isEmpty());
            assertThat(pair.receiver.failures.get(0)).contains("not asked for");
        }
    }

    @Test
    void onlyARingInThisFolderWithThePeersTokenIsAttached(@TempDir Path elsewhere) throws Exception {
        FakeEnd stranger = new FakeEnd(true, settings(folder, false));
        stranger.secret[0] = 1;
        LaneSetup other = prepare(stranger);
        LaneSetup remote = prepare(new FakeEnd(true, settings(elsewhere, false)));
        LaneSetup own = prepare(new FakeEnd(false, settings(folder, false)));

        assertRefused(own, other.offer(), "is not the peer's");
        assertRefused(own, own.offer(), "is not the peer's");
        assertRefused(own, remote.offer(), "another host");
        assertRefused(own, remote.offer().with("ring", "../" + folder.getFileName()), "names no ring");
        assertRefused(own, AttrList.empty(), "malformed");

        other.abandon();
        remote.abandon();
        own.abandon();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aMissingFolderIsReportedWithTheSetting() {
        FakeEnd end = new FakeEnd(true, settings(folder.resolve("missing"), false));
        assertThatThrownBy(() -> prepare(end))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContainingAll("missing", "fabric.shm-dir");
    }

    private static void assertRefused(LaneSetup setup, AttrList offer, String reason) {
        assertThatThrownBy(() -> setup.attach(offer))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining(reason);
    }

    private static LaneSetup prepare(FakeEnd end) throws UnavailableException {
        return new LocalProvider(end).prepare(end);
    }

    private static void requireNativeCalls() {
        assumeTrue(Libc.unavailable().isEmpty(), () -> Libc.unavailable().orElseThrow());
        await().atMost(Duration.ofMinutes(1)).until(NativeCalls::ready);
    }

    private static int fetches(FakePair pair) {
        return pair.receiver.sentByType.get(Fetch.TYPE);
    }

    private static AttrList settings(Path folder, boolean crossMemory) {
        return AttrList.empty().with(LocalProvider.FOLDER, folder).with(LocalProvider.CROSS_MEMORY, crossMemory);
    }

    private FakePair connect(boolean senderCrossMemory, boolean receiverCrossMemory) throws UnavailableException {
        return new FakePair(
                settings(folder, senderCrossMemory), settings(folder, receiverCrossMemory), LocalProvider::new);
    }

    private Slab sharedSlab() throws IOException {
        SharedMemory memory = new SharedMemory();
        memory.configure(settings(folder, false));
        return memory.allocate(4 << 20, true);
    }
}
