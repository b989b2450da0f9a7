package io.tidegate.benchmarks.windows;

/** The transports that cross the link. Each is required, since the two hosts could also share memory. */
enum Transport {
    SOCKET("socket", "transport=socket, encrypt=never"),
    FABRIC("fabric/tcp", "transport=fabric, fabric.provider=tcp, encrypt=never");

    /** As {@link io.tidegate.Connection#transport()} gives it. */
    final String label;

    final String settings;

    Transport(String label, String settings) {
        this.label = label;
        this.settings = settings;
    }
}
