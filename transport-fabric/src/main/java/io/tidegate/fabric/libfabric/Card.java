package io.tidegate.fabric.libfabric;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * An RDMA device, as sysfs shows it: that is far quicker than loading libfabric to ask.
 *
 * @param provider the provider that drives it when none is named
 * @param active whether one of its ports is up
 * @param software whether the kernel only imitates it, as with Soft-RoCE
 * @param interfaces the network interfaces that it carries
 */
record Card(String name, String provider, boolean active, boolean software, List<String> interfaces) {
    private static final List<String> BEST_FIRST = List.of("cxi", "efa", "verbs");

    static List<Card> here() {
        return under(Path.of("/sys/class"));
    }

    static List<Card> under(Path classes) {
        List<Card> cards = new ArrayList<>();
        for (String name : entries(classes.resolve("cxi"))) {
            cards.add(new Card(name, "cxi", true, false, entries(classes.resolve("cxi/" + name + "/device/net"))));
        }
        for (String name : entries(classes.resolve("infiniband"))) {
            Path card = classes.resolve("infiniband").resolve(name);
            cards.add(new Card(
                    name,
                    driver(card).equals("efa") ? "efa" : "verbs",
                    entries(card.resolve("ports")).stream().anyMatch(port -> isUp(card.resolve("ports/" + port))),
                    !Files.exists(card.resolve("device")) || Files.exists(card.resolve("parent")),
                    entries(card.resolve("device/net"))));
        }
        return cards;
    }

    /** Returns the providers that have an active card, best first. */
    static List<String> providers(List<Card> cards) {
        return BEST_FIRST.stream()
                .filter(provider -> cards.stream().anyMatch(card -> card.active && card.provider.equals(provider)))
                .toList();
    }

    /** Cards are often renamed after their bus address, so only the driver tells their kind. */
    private static String driver(Path card) {
        try {
            return String.valueOf(card.resolve("device/driver").toRealPath().getFileName());
        } catch (IOException e) {
            return "";
        }
    }

    private static boolean isUp(Path port) {
        try {
            return Files.readString(port.resolve("state")).contains("ACTIVE");
        } catch (IOException e) {
            return false;
        }
    }

    private static List<String> entries(Path folder) {
        File[] files = folder.toFile().listFiles();
        return files == null
                ? List.of()
                : Stream.of(files).map(File::getName).sorted().toList();
    }
}
