package io.tidegate.fabric.libfabric;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The virtual network that a launcher has given this process on a cxi card. Endpoints talk only within one.
 *
 * <p>Each step of a job has a network of its own, listed first, and the provider would take that one. The job's comes
 * second, where it was asked for, and joins a stager in one step with the ranks in another.
 */
record Slingshot(int service, int vni) {
    /** Returns nothing where the launcher has said nothing usable, which leaves the choice to the provider. */
    static Optional<Slingshot> of(Map<String, String> environment, String card) {
        List<String> vnis = list(environment, "SLINGSHOT_VNIS");
        List<String> services = list(environment, "SLINGSHOT_SVC_IDS");
        int index = list(environment, "SLINGSHOT_DEVICES").indexOf(card);
        try {
            return index < 0 || index >= services.size()
                    ? Optional.empty()
                    : Optional.of(new Slingshot(
                            Integer.parseInt(services.get(index)),
                            Integer.parseInt(vnis.get(vnis.size() > 1 ? 1 : 0))));
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    /** Returns the {@code struct cxi_auth_key}. */
    byte[] key() {
        return ByteBuffer.allocate(8)
                .order(ByteOrder.nativeOrder())
                .putInt(service)
                .putShort((short) vni)
                .array();
    }

    private static List<String> list(Map<String, String> environment, String name) {
        return List.of(environment.getOrDefault(name, "").split(",", -1));
    }
}
