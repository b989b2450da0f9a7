package io.tidegate.evpath.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names of attributes. Only a name's hash travels, so one that was not known beforehand shows as that. Immutable. */
public final class Atoms {
    private static final Pattern NUMBER = Pattern.compile("0x[0-9a-f]{8}");
    private static final List<String> EVPATHS_OWN = List.of(
            "IP_ADDR",
            "IP_PORT",
            "IP_HOST",
            "IP_INTERFACE",
            "CM_TRANSPORT",
            "CM_CMANAGER_ID",
            "CM_EVENT_SIZE",
            "CM_INCOMING_CONNECTION",
            "PEER_IP",
            "PEER_LISTEN_PORT");

    private final Map<Integer, String> names = new HashMap<>();

    /** Knows EVPath's own names, and these. */
    public Atoms(List<String> more) {
        Stream.concat(EVPATHS_OWN.stream(), more.stream()).forEach(name -> names.put(of(name), name));
    }

    /** Returns the atom of a name, or of what {@link #name} gave in place of one. */
    public static int of(String name) {
        return NUMBER.matcher(name).matches()
                ? HexFormat.fromHexDigits(name.substring(2))
                : (int) (Lookup3.hash(name.getBytes(UTF_8)) >>> 32);
    }

    String name(int atom) {
        String name = names.get(atom);
        return name != null ? name : "0x" + HexFormat.of().toHexDigits(atom);
    }
}
