package io.tidegate.internal.open;

import io.tidegate.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/** Who this manager is: its run, and the name of its host. */
record Identity(String run, String host) {
    static Identity create() {
        return new Identity(HexFormat.of().formatHex(Crypto.random(Greeting.RUN_BYTES)), hostName());
    }

    String name() {
        return ProcessHandle.current().pid() + "@" + host;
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
