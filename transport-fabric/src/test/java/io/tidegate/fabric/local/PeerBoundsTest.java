package io.tidegate.fabric.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.fabric.fakes.Bodies;
import io.tidegate.fabric.fakes.FakeEnd;
import io.tidegate.fabric.nativecalls.Libc;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.shm.SharedFile;
import io.tidegate.fabric.shm.SharedFolder;
import io.tidegate.fabric.shm.SharedName;
import io.tidegate.fabric.shm.SharedName.Kind;
import io.tidegate.spi.Segment;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever a peer's offer and REQUEST name, only that peer's process and slabs are read. */
class PeerBoundsTest {
    private static final String PEER = "0123456789abcdef";
    private static final byte[] CONTENT = {1, 2, 3, 4, 5, 6, 7, 8};

    @TempDir
    Path folder;

    private final Segment target = Bodies.blank(8, 8).segments().get(0);

    /** The kernel takes a thread's id for a pid, and a peer in another container may well have such a pid. */
    @Test
    void aPidThatIsOneOfOurThreadsIsNotRead() throws IOException {
        SharedFile ring = peersRing();
        Path thread = Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName();

        assertNotRead(Integer.parseInt(thread.toString()), ring);
    }

    @Test
    void aProcessThatLacksThePeersRingIsNotRead() throws IOException {
        SharedFile ring = peersRing();
        Process bystander = new ProcessBuilder("sleep", "60").start();
        try {
            String firstMapping = Files.readAllLines(Path.of("/proc/" + bystander.pid() + "/maps"))
                    .get(0);
            assertNotRead(
                    (int) bystander.pid(),
                    ring,
                    Long.parseUnsignedLong(firstMapping.split("-", 2)[0], 16));
        } finally {
            bystander.destroyForcibly();
        }
    }

    @Test
    void aSlabNumberLeadsOnlyIntoThatPeersPlainSlabs() throws IOException {
        var slabs = new PeerSlabs(new SharedFolder(folder), peersRing());
        Files.write(file(PEER, Kind.SLAB, 2), CONTENT);
        Files.write(file("f".repeat(16), Kind.SLAB, 3), CONTENT);
        Files.createSymbolicLink(file(PEER, Kind.SLAB, 4), Files.write(folder.resolve("private"), CONTENT));
        Files.createDirectory(file(PEER, Kind.SLAB, 5));

        for (int slab : List.of(1, 3, 4, 5, 6)) {
            assertThat(slabs.copy(slab, 0, target)).as("slab %d", slab).isFalse();
        }
        for (long offset : List.of(-1L, 1L, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE)) {
            assertThat(slabs.copy(2, offset, target)).as("offset %d", offset).isFalse();
        }
        assertThat(target.view()).isEqualTo(ByteBuffer.allocate(8));
        assertThat(slabs.copy(2, 0, target)).isTrue();
        assertThat(target.view()).isEqualTo(ByteBuffer.wrap(CONTENT));
        slabs.close();
    }

    @Test
    void aPeersSlabIsMappedReadOnly() throws IOException {
        Files.write(file(PEER, Kind.SLAB, 2), CONTENT);
        SharedFile slab = new SharedFolder(folder).open(new SharedName(PEER, Kind.SLAB, 2));

        assertThat(slab.memory().isReadOnly()).isTrue();
    }

    @Test
    void aRingIsPrivateAndAnotherUsersIsRefusedEvenWithTheRightToken() throws Exception {
        LaneSetup peer = prepare(true);
        LaneSetup own = prepare(false);
        try {
            Path ring = folder.resolve(peer.offer().get(Key.text("ring")));
            assertThat(Files.getPosixFilePermissions(ring)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
            assumeTrue(Files.getAttribute(ring, "unix:uid").equals(0), "only root can give a file away");
            Files.setAttribute(ring, "unix:uid", 54_321);

            assertThatThrownBy(() -> own.attach(peer.offer()))
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContaining("belongs to the user 54321");
        } finally {
            peer.abandon();
            own.abandon();
        }
    }

    private LaneSetup prepare(boolean dialler) throws UnavailableException {
        var end = new FakeEnd(dialler, AttrList.empty().with(LocalProvider.FOLDER, folder));
        return new LocalProvider(end).prepare(end);
    }

    private void assertNotRead(int pid, SharedFile ring) {
        assumeTrue(Libc.unavailable().isEmpty(), () -> Libc.unavailable().orElseThrow());
        assertNotRead(pid, ring, Libc.addressOf(ring.memory()) + LocalSetup.TOKEN_BYTES);
    }

    private void assertNotRead(int pid, SharedFile ring, long address) {
        assumeTrue(Libc.unavailable().isEmpty(), () -> Libc.unavailable().orElseThrow());
        await().atMost(Duration.ofMinutes(1)).until(NativeCalls::ready);
        var process = new PeerProcess(pid, ring, ring.memory().slice(0, LocalSetup.TOKEN_BYTES));

        assertThat(process.copy(address, target)).isFalse();
        assertThat(target.view()).isEqualTo(ByteBuffer.allocate(8));
    }

    /** Maps a ring that another process seems to have made. */
    private SharedFile peersRing() throws IOException {
        Files.writeString(file(PEER, Kind.RING, 1), "x".repeat(4096));
        return new SharedFolder(folder).open(new SharedName(PEER, Kind.RING, 1));
    }

    private Path file(String owner, Kind kind, int number) {
        return folder.resolve(new SharedName(owner, kind, number).toString());
    }
}
