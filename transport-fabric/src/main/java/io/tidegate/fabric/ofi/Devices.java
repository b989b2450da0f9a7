package io.tidegate.fabric.ofi;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Finds RDMA devices in sysfs, which is far quicker than loading libfabric to ask. */
final class Devices {
    private static final List<String> BEST_FIRST = List.of("cxi", "efa", "opx", "verbs");

    private Devices() {}

    /** Returns the providers that have a device under this {@code /sys/class}, best first. */
    static List<String> providers(Path classes) {
        Set<String> found = new HashSet<>();
        if (!entries(classes.resolve("cxi")).isEmpty()) {
            found.add("cxi");
        }
        for (File device : entries(classes.resolve("infiniband"))) {
            switch (driver(device.toPath())) {
                case "efa" -> found.add("efa");
                case "hfi1" -> found.addAll(List.of("opx", "verbs"));
                default -> found.add("verbs");
            }
        }
        return BEST_FIRST.stream().filter(found::contains).toList();
    }

    /** Devices are often renamed after their bus address, so only the driver tells their kind. */
    private static String driver(Path device) {
        try {
            return String.valueOf(device.resolve("device/driver").toRealPath().getFileName());
        } catch (IOException e) {
            return "";
        }
    }

    private static List<File> entries(Path folder) {
        File[] files = folder.toFile().listFiles();
        return files == null ? List.of() : List.of(files);
    }
}
