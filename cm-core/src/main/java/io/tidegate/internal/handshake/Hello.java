package io.tidegate.internal.handshake;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.loop.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Each end's first message: who it is, what it has and what it asks for.
 *
 * @param asked the transports that it allows, best first; empty if it allows any
 * @param installed its transports by name, best first
 * @param rail set if the connection is to be a rail of another
 */
record Hello(
        String name,
        Duration peerTimeout,
        Optional<Long> piggybackLimit,
        List<String> asked,
        Map<String, Installed> installed,
        Optional<AttrList> rail) {

    /** One transport at one end. A failure means that its plugin threw when asked. */
    record Installed(List<String> providers, AttrList wishes, Optional<String> failure) {}

    private static final Key<String> NAME = Key.text("name");
    private static final Key<Long> PEER_TIMEOUT = Key.integer("peer-timeout-ns", 1, Long.MAX_VALUE);
    private static final Key<Long> PIGGYBACK_LIMIT =
            Key.integer("piggyback-limit", 0, HandshakeKeys.MAX_PIGGYBACK_LIMIT);
    private static final Key<List<String>> ASKED = Key.text("asked").list();
    private static final Key<List<AttrList>> INSTALLED = Key.nested("installed").list();
    private static final Key<List<String>> PROVIDERS = Key.text("providers").list();
    private static final Key<AttrList> WISHES = Key.nested("wishes");
    private static final Key<String> FAILURE = Key.text("failure");
    private static final int MAX_NAMES = 64;

    AttrList encode() {
        List<AttrList> transports = new ArrayList<>();
        installed.forEach((transport, details) -> {
            AttrList entry = AttrList.empty()
                    .with(NAME, transport)
                    .with(PROVIDERS, details.providers())
                    .with(WISHES, details.wishes());
            transports.add(
                    details.failure().map(why -> entry.with(FAILURE, why)).orElse(entry));
        });
        AttrList fields = AttrList.empty()
                .with(NAME, name)
                .with(PEER_TIMEOUT, Deadline.nanos(peerTimeout))
                .with(ASKED, asked)
                .with(INSTALLED, transports);
        AttrList marked =
                rail.map(mark -> fields.with(HandshakeKeys.RAIL, mark)).orElse(fields);
        return piggybackLimit.map(limit -> marked.with(PIGGYBACK_LIMIT, limit)).orElse(marked);
    }

    /** Reads a peer's hello, and makes its text printable. It throws {@code AttrException} if that is malformed. */
    static Hello decode(AttrList fields) {
        Map<String, Installed> installed = new LinkedHashMap<>();
        for (AttrList entry : fields.get(INSTALLED).stream().limit(MAX_NAMES).toList()) {
            installed.put(
                    Text.printable(entry.get(NAME)),
                    new Installed(
                            printable(entry.get(PROVIDERS)),
                            entry.get(WISHES),
                            entry.find(FAILURE).map(Text::printable)));
        }
        return new Hello(
                Text.printable(fields.get(NAME)),
                Duration.ofNanos(fields.get(PEER_TIMEOUT)),
                fields.find(PIGGYBACK_LIMIT),
                printable(fields.get(ASKED)),
                installed,
                fields.find(HandshakeKeys.RAIL));
    }

    boolean allows(String transport) {
        return asked.isEmpty() || asked.contains(transport);
    }

    /** Returns the settings that this end brought to the negotiation, for errors. */
    String values() {
        List<String> values = new ArrayList<>();
        values.add(asked.isEmpty() ? "any transport" : "transport=" + String.join("|", asked));
        for (Installed transport : installed.values()) {
            if (!transport.wishes().isEmpty()) {
                values.add(transport.wishes().toString());
            }
        }
        piggybackLimit.ifPresent(limit -> values.add("piggyback-limit=" + limit));
        return Text.printable(String.join(", ", values));
    }

    private static List<String> printable(List<String> names) {
        return names.stream().limit(MAX_NAMES).map(Text::printable).toList();
    }
}
