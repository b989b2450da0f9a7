package io.tidegate.fabric.libfabric;

import io.tidegate.spi.UnavailableException;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names the files behind shm endpoints, so that those of killed processes can be told from everyone else's. A name
 * holds the process id and its namespace, as containers may share the folder and not their ids.
 */
final class ShmFiles {
    static final Path FOLDER = Path.of("/dev/shm");

    private static final long FILE_BYTES = 16 << 20;
    private static final int STRIDE = 256 << 10;
    private static final String NAMESPACE = namespace();
    private static final String PREFIX = "ofi-tidegate-" + NAMESPACE + "-";
    private static final Pattern OURS = Pattern.compile(PREFIX + "(\\d{1,9})-\\p{XDigit}+");

    private ShmFiles() {}

    static String newName() {
        return name(ProcessHandle.current().pid());
    }

    static String name(long pid) {
        return PREFIX + pid + "-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    }

    /** Checks that an endpoint's file would fit, as libfabric writes to it while it opens the endpoint. */
    static void requireRoom() throws UnavailableException {
        long free = FOLDER.toFile().getUsableSpace();
        if (free < FILE_BYTES) {
            throw new UnavailableException(FOLDER + " has " + free + " bytes free, and " + FILE_BYTES
                    + " are needed for a shm endpoint; enlarge it");
        }
    }

    /**
     * Gives a new endpoint's file all its pages, by writing it over with what it holds. libfabric leaves holes, and
     * touching one in a full folder is a bus error. No peer may know the name yet.
     */
    static void reserve(String name) throws UnavailableException {
        File file = FOLDER.resolve(name).toFile();
        long bytes = file.length();
        if (bytes == 0) {
            throw new UnavailableException("libfabric did not make its shm endpoint's file at " + file);
        }
        var part = new byte[STRIDE];
        try (var pages = new RandomAccessFile(file, "rw")) {
            for (long at = 0; at < bytes; at += STRIDE) {
                int length = (int) Math.min(STRIDE, bytes - at);
                pages.readFully(part, 0, length);
                pages.seek(at);
                pages.write(part, 0, length);
            }
        } catch (IOException e) {
            throw new UnavailableException("could not reserve " + bytes + " bytes in " + FOLDER + ": " + e, e);
        }
    }

    /** Tells whether an endpoint's address names a file that is here, of a process whose id means the same to us. */
    static boolean isNeighbour(String address) {
        Matcher name = OURS.matcher(address);
        return name.find() && Files.isWritable(FOLDER.resolve(name.group()));
    }

    /**
     * Returns the address to insert for a peer. shm 2.6 knows the endpoints of its own process by name, and skips a step
     * for them, after which it crashes when the end that did not connect first reads. With a slash before the name it
     * opens the same file, and takes the peer for another process.
     */
    static byte[] asAnotherProcess(byte[] address) {
        String own = PREFIX + ProcessHandle.current().pid() + "-";
        return new String(address, StandardCharsets.US_ASCII)
                .replace(own, "/" + own)
                .getBytes(StandardCharsets.US_ASCII);
    }

    /** Removes the files of dead processes, as far as this user may. */
    static void sweep(Path folder) {
        File[] files = folder.toFile().listFiles();
        for (File file : files == null ? new File[0] : files) {
            Matcher name = OURS.matcher(file.getName());
            if (name.matches()
                    && ProcessHandle.of(Long.parseLong(name.group(1))).isEmpty()) {
                file.delete();
            }
        }
    }

    private static String namespace() {
        try {
            return Files.readSymbolicLink(Path.of("/proc/self/ns/pid"))
                    .toString()
                    .replaceAll("\\D", "");
        } catch (IOException e) {
            return "0";
        }
    }
}
