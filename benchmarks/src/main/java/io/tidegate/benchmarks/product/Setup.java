package io.tidegate.benchmarks.product;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import io.tidegate.benchmarks.trial.Trial;

/**
 * A mode of the form {@code ROUTE/STYLE}. The style {@code spin} has inline handlers on a spinning loop; any other
 * leaves every setting but the route alone.
 */
record Setup(String route, String style) {
    static Setup of(Trial trial) {
        String[] parts = trial.mode().split("/", 2);
        return new Setup(parts[0], parts[1]);
    }

    boolean spins() {
        return style.startsWith("spin");
    }

    boolean countsGarbage() {
        return style.equals("garbage");
    }

    ConnectionManager open(boolean spinning) {
        String settings = switch (route) {
            case "local" -> "transport=fabric, fabric.provider=local";
            case "tcp" -> "transport=socket";
            case "tls" -> "transport=socket, encrypt=always";
            case "udp" -> "transport=udp";
            case "udp-ethernet" -> "transport=udp, udp.mtu=1500";
            case "fabric-tcp" -> "transport=fabric, fabric.provider=tcp";
            case "fabric-shm" -> "transport=fabric, fabric.provider=shm";
            default -> throw new IllegalArgumentException("there is no route " + route);
        };
        return ConnectionManager.open(AttrList.parse(spinning ? settings + ", idle=spin" : settings));
    }
}
