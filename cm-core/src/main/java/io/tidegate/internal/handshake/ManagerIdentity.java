package io.tidegate.internal.handshake;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.base.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/** Who this manager is: its run, the name of its host, and the name under which peers know it. */
record ManagerIdentity(String run, String host, String name) {
    static ManagerIdentity create(AttrList settings) {
        String host = hostName();
        return new ManagerIdentity(
                HexFormat.of().formatHex(Crypto.random(Greeting.RUN_BYTES)),
                host,
                settings.find(HandshakeKeys.NAME)
                        .orElseGet(() -> ProcessHandle.current().pid() + "@" + host));
    }

    /** {@code InetAddress.getLocalHost} asks the resolver, which can take seconds. */
    private static String hostName() {
        String name = "";
        try {
            name = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException notLinux) {
            for (String variable : List.of("HOSTNAME", "COMPUTERNAME")) {
                name = System.getenv().getOrDefault(variable, name).strip();
            }
        }
        return name.isEmpty() ? "localhost" : Text.printable(name);
    }
}
