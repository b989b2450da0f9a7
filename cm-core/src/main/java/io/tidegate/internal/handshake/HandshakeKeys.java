package io.tidegate.internal.handshake;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.attr.Units;
import io.tidegate.internal.base.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The settings that govern how connections are opened. */
public final class HandshakeKeys {
    /** Whether peers must prove a shared key. */
    public enum Auth {
        KEY,
        NONE
    }

    /** Which sockets this end wants encrypted. One end's wish is enough. */
    public enum Encrypt {
        /** Those that leave the host. */
        AUTO,
        ALWAYS,
        NEVER
    }

    static final int MAX_PIGGYBACK_LIMIT = 1 << 20;

    public static final Key<List<String>> ADDRESS = Key.text("address").list().withDefault(List.of(""));

    public static final int MOST_RAILS = 8;
    public static final Key<Long> RAILS = Key.integer("rails", 1, MOST_RAILS);

    /** No setting of the user's: it marks a connection as a rail of another, with that one's {@code token} and its own {@code number}. */
    public static final Key<AttrList> RAIL = Key.nested("rail");

    public static final Key<String> NAME = Key.of("name", HandshakeKeys::parseName);
    public static final Key<Long> CONNECTION_LIMIT =
            Key.integer("connection-limit", 1, Integer.MAX_VALUE).withDefault(10_000L);
    public static final Key<List<String>> ADVERTISE = Key.text("advertise").list();
    public static final Key<Path> CONTACT_FILE = Key.path("contact-file");
    public static final Key<Path> KEY_FILE = Key.path("key-file");
    public static final Key<Path> SECOND_KEY_FILE = Key.path("second-key-file");
    public static final Key<Auth> AUTH = Key.choice("auth", Auth.class).withDefault(Auth.KEY);
    public static final Key<Encrypt> ENCRYPT =
            Key.choice("encrypt", Encrypt.class).withDefault(Encrypt.AUTO);
    public static final Key<List<String>> TRANSPORT = Key.text("transport").list();
    public static final Key<Long> PIGGYBACK_LIMIT = Key.of("piggyback-limit", HandshakeKeys::parsePiggybackLimit);
    public static final Key<Duration> CONNECT_TIMEOUT =
            Key.duration("connect-timeout").withDefault(Duration.ofSeconds(30));
    public static final Key<Duration> PEER_TIMEOUT =
            Key.duration("peer-timeout").withDefault(Duration.ofSeconds(10));

    public static final List<Key<?>> ALL = List.of(
            NAME,
            CONNECTION_LIMIT,
            ADDRESS,
            ADVERTISE,
            CONTACT_FILE,
            KEY_FILE,
            SECOND_KEY_FILE,
            AUTH,
            ENCRYPT,
            TRANSPORT,
            RAILS,
            PIGGYBACK_LIMIT,
            CONNECT_TIMEOUT,
            PEER_TIMEOUT);

    private HandshakeKeys() {}

    private static String parseName(String text) {
        try {
            return Text.checkName(text, "manager");
        } catch (IllegalArgumentException e) {
            throw new AttrException(String.valueOf(e.getMessage()));
        }
    }

    private static long parsePiggybackLimit(String text) {
        long bytes = Units.parseSize(text);
        if (bytes > MAX_PIGGYBACK_LIMIT) {
            throw new AttrException("expected a size from 0 to 1MiB");
        }
        return bytes;
    }
}
