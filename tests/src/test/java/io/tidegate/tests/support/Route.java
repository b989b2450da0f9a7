package io.tidegate.tests.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Connection;
import io.tidegate.attr.AttrList;
import java.nio.file.Path;

/** One way for events to travel: the settings that ask for it, and what a connection must then report. */
public enum Route {
    SOCKET_TCP("socket", "transport=socket"),
    SOCKET_UNIX("socket", "transport=socket"),
    /** Only for long tests: its certificate takes a JVM to make. TLS itself selects the transport. */
    SOCKET_TLS("socket", ""),
    FABRIC_LOCAL("fabric/local", "transport=fabric, fabric.provider=local"),
    FABRIC_TCP("fabric/tcp", "transport=fabric, fabric.provider=tcp"),
    FABRIC_SHM("fabric/shm", "transport=fabric, fabric.provider=shm"),
    /** Only in the guest, on its first card. */
    FABRIC_VERBS("fabric/verbs", "transport=fabric, fabric.provider=verbs, connect-timeout=2m"),
    LOCAL_WRITE("fabric/local", "transport=fabric, fabric.provider=local, fabric.move=write"),
    FABRIC_TCP_WRITE("fabric/tcp", "transport=fabric, fabric.provider=tcp, fabric.move=write"),
    SOCKET_RAILS("socket", "transport=socket, rails=2"),
    FABRIC_TCP_RAILS("fabric/tcp", "transport=fabric, fabric.provider=tcp, rails=2"),
    UDP("udp", "transport=udp, udp.mtu=1500"),
    PLUGIN("pipe", "transport=pipe");

    public final String transport;
    private final AttrList settings;

    Route(String transport, String settings) {
        this.transport = transport;
        this.settings = AttrList.parse(settings);
    }

    public AttrList settings(String more) {
        return (this == SOCKET_TLS ? SelfSigned.SETTINGS : settings).merge(AttrList.parse(more));
    }

    /** Where to listen. A Unix socket takes the unused path. */
    public AttrList address(Path unused) {
        String second = settings.has("rails") ? "|127.0.0.2:0" : "";
        return this == SOCKET_UNIX
                ? AttrList.empty().with("address", "unix:" + unused)
                : AttrList.parse("address=" + host() + ":0" + second);
    }

    public Connection assertRan(Connection connection) {
        assertThat(connection.transport()).isEqualTo(transport);
        assertThat(connection.peer().address())
                .startsWith(this == SOCKET_UNIX ? "unix:" : settings.has("rails") ? "127.0.0." : host() + ":");
        return connection;
    }

    private String host() {
        return this == FABRIC_VERBS ? "10.77.0.1" : "127.0.0.1";
    }
}
