package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Libc;
import io.tidegate.fabric.nativecalls.Libfabric;
import io.tidegate.spi.UnavailableException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Loads libfabric with the variables that make this host's cards safe: it has no other way to take them. Thread-safe. */
final class Environment {
    static final String MONITOR = "FI_MR_CACHE_MONITOR";

    private static boolean prepared;

    /** One variable, which yields to the user's own value unless it is {@code forced}. */
    record Variable(String name, String value, boolean forced) {}

    private Environment() {}

    static synchronized Libfabric load(String library) throws UnavailableException {
        if (!prepared && Libc.unavailable().isEmpty()) {
            prepared = true;
            for (Variable variable : variables(Card.here(), Environment::monitorForCxi)) {
                Libc.setVariable(variable.name, variable.value, variable.forced);
            }
        }
        try {
            return Libfabric.load(library);
        } catch (FabricException e) {
            throw new UnavailableException(
                    e.getMessage() + "; install libfabric 1.17 or later, or name its file in fabric.library or"
                            + " TIDEGATE_LIBFABRIC",
                    e);
        }
    }

    static List<Variable> variables(List<Card> cards, Supplier<String> monitorForCxi) {
        List<Variable> variables = new ArrayList<>();
        if (cards.stream().anyMatch(card -> card.provider().equals("cxi"))) {
            // cxi needs its cache to be fast, but the usual monitor patches the C library under the JVM's threads.
            variables.add(new Variable(MONITOR, monitorForCxi.get(), false));
            // A cached key opens the whole address space to reads and writes, and cannot be revoked.
            variables.add(new Variable("FI_CXI_PROV_KEY_CACHE", "0", true));
        } else if (!cards.isEmpty()) {
            // The cache would let peers write to every region, and keep it pinned. Registrations is our own.
            variables.add(new Variable(MONITOR, "disabled", true));
        }
        if (cards.stream().anyMatch(card -> card.provider().equals("efa"))) {
            // Its inner shm would have none of our safeguards, and one host has `local`.
            variables.add(new Variable("FI_EFA_ENABLE_SHM_TRANSFER", "0", false));
        }
        if (!cards.isEmpty() && cards.stream().allMatch(Card::software)) {
            // ofi_rxm asks for 256 completions for each of these peers, and Soft-RoCE's queue holds 32,767.
            variables.add(new Variable("FI_UNIVERSE_SIZE", "127", false));
        }
        return variables;
    }

    /** cxi does not open if a monitor that was asked for by name cannot start. */
    private static String monitorForCxi() {
        if (Files.isWritable(Path.of("/dev/kdreg2"))) {
            return "kdreg2";
        }
        return Libc.allowsUserfaultfd() ? "userfaultfd" : "disabled";
    }
}
