package io.tidegate.fabric.local;

import io.tidegate.fabric.nativecalls.Libc;
import io.tidegate.fabric.shm.SharedFile;
import io.tidegate.spi.Segment;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Reads a peer's private memory with {@code process_vm_readv}, and then belongs to the pull thread; or writes it, and then to the loop.
 *
 * <p>The peer's pid is only a claim, may belong to another namespace, and may be reused. So the kernel must show that
 * the process belongs to the ring's user and has the ring mapped; and the ring's token is read from there after every
 * copy, which proves that the bytes came from the same process.
 */
final class PeerProcess {
    final int pid;
    private final SharedFile ring;
    private final ByteBuffer token;
    private final ByteBuffer tokenCopy = ByteBuffer.allocateDirect(LocalSetup.TOKEN_BYTES);
    private boolean probed;
    private boolean readable;
    private long ringAddress;

    PeerProcess(int pid, SharedFile ring, ByteBuffer token) {
        this.pid = pid;
        this.ring = ring;
        this.token = token;
    }

    /** Returns whether the target now holds the peer's bytes. */
    boolean copy(long address, Segment target) {
        if (isReadable()) {
            boolean whole = read(address, target.slab().buffer(), target.offset(), target.length());
            readable = holdsToken();
            return whole && readable;
        }
        return false;
    }

    /** Returns whether the bytes are now in the peer's memory. The token is read first, as a write cannot be taken back. */
    boolean write(Segment source, long address) {
        ByteBuffer bytes = source.slab().buffer();
        try {
            readable = isReadable() && holdsToken();
            return readable
                    && Libc.processVmWrite(pid, Libc.addressOf(bytes) + source.offset(), address, source.length())
                            == source.length();
        } finally {
            Reference.reachabilityFence(bytes);
        }
    }

    private boolean isReadable() {
        if (!probed && NativeCalls.ready()) {
            probed = true;
            probe();
        }
        return readable;
    }

    private void probe() {
        try {
            ringAddress = findRing();
            if (!holdsToken()) {
                throw new IOException(
                        "process_vm_readv is not allowed, as under kernel.yama.ptrace_scope=1 or a seccomp profile");
            }
            readable = true;
        } catch (IOException | UncheckedIOException | NumberFormatException e) {
            LoggerFactory.getLogger(PeerProcess.class)
                    .info("Reading process {} through the ring, which is slower: {}", pid, e.toString());
        }
    }

    private long findRing() throws IOException {
        Path process = Path.of("/proc", Integer.toString(pid));
        // This process has the peer's ring mapped too, and the kernel takes the id of any of its threads for its pid.
        boolean us = pid == ProcessHandle.current().pid() || Files.exists(Path.of("/proc/self/task/" + pid));
        boolean mistakenForUs = us && !ring.name().isOwn();
        if (mistakenForUs || !Files.getOwner(process).equals(ring.user())) {
            throw new IOException("that pid is not the peer's here");
        }
        String ending = "/" + ring.name();
        try (Stream<String> maps = Files.lines(process.resolve("maps"), StandardCharsets.ISO_8859_1)) {
            String line = maps.filter(map -> map.endsWith(ending) || map.endsWith(ending + " (deleted)"))
                    .findFirst()
                    .orElseThrow(() -> new IOException("that pid is not the peer's here"));
            return Long.parseUnsignedLong(line.substring(0, line.indexOf('-')), 16);
        }
    }

    private boolean holdsToken() {
        return read(ringAddress, tokenCopy, 0, tokenCopy.capacity()) && tokenCopy.equals(token);
    }

    private boolean read(long address, ByteBuffer target, int offset, int length) {
        try {
            return Libc.processVmRead(pid, Libc.addressOf(target) + offset, address, length) == length;
        } finally {
            Reference.reachabilityFence(target);
        }
    }
}
