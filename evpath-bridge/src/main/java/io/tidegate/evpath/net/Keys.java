package io.tidegate.evpath.net;

import io.tidegate.attr.Key;
import io.tidegate.attr.Units;
import io.tidegate.evpath.wire.Attributes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The settings of listeners and bridges. Those that a manager has too mean the same here. */
public final class Keys {
    static final Key<String> ADDRESS = Key.text("address").withDefault("127.0.0.1:0");
    static final Key<String> ADVERTISE = Key.text("advertise");
    static final Key<Path> CONTACT_FILE = Key.path("contact-file");
    static final Key<Long> MEMORY = Key.size("memory.receive").withDefault(1L << 30);
    static final Key<List<String>> NAMES =
            Key.text(Attributes.OWN + "attributes").list().withDefault(List.of());
    static final Key<Duration> PEER_TIMEOUT = Key.duration("peer-timeout").withDefault(Duration.ofSeconds(10));
    static final Key<Duration> CONNECT_TIMEOUT = Key.duration("connect-timeout").withDefault(Duration.ofSeconds(30));
    static final Key<Duration> SUBMIT_TIMEOUT = Key.duration("submit-timeout").withDefault(Units.FOREVER);
    static final Key<Duration> CLOSE_TIMEOUT = Key.duration("close-timeout").withDefault(Duration.ofSeconds(30));

    public static final List<Key<?>> OF_LISTENER =
            List.of(ADDRESS, ADVERTISE, CONTACT_FILE, MEMORY, NAMES, PEER_TIMEOUT, CLOSE_TIMEOUT);
    public static final List<Key<?>> OF_BRIDGE = List.of(CONNECT_TIMEOUT, SUBMIT_TIMEOUT, CLOSE_TIMEOUT);

    private Keys() {}
}
