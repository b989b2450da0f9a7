package io.tidegate.fabric.ofi;

import java.io.File;
import java.io.IOException;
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

    /** Tells whether an endpoint's address names a file that is here, of a process whose id means the same to us. */
    static boolean isNeighbour(String address) {
        Matcher name = OURS.matcher(address);
        return name.find() && Files.isWritable(FOLDER.resolve(name.group()));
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
