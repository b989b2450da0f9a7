package io.tidegate.internal.handshake;

import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.base.Text;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.UnavailableException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The installed transports, and what some settings ask of them. Immutable. */
final class Carriers {
    private final Map<String, Carrier> byName;

    Carriers(Map<String, Carrier> bestFirst) {
        this.byName = new LinkedHashMap<>(bestFirst);
    }

    Carrier get(String transport) {
        return Objects.requireNonNull(byName.get(transport), transport);
    }

    /** Returns those that encrypt by themselves, best first. */
    List<String> encrypting() {
        return byName.keySet().stream().filter(name -> get(name).encrypts()).toList();
    }

    Hello hello(String name, AttrList settings) {
        Map<String, Hello.Installed> installed = new LinkedHashMap<>();
        byName.forEach((transport, carrier) -> installed.put(transport, ask(carrier, settings)));
        return new Hello(
                name,
                settings.get(HandshakeKeys.PEER_TIMEOUT),
                settings.find(HandshakeKeys.PIGGYBACK_LIMIT),
                asked(settings),
                installed,
                settings.find(HandshakeKeys.RAIL));
    }

    /** Returns the providers that the settings name for a transport, as in {@code fabric.provider}. */
    static List<String> namedProviders(String transport, AttrList settings) {
        return settings.find(Key.text(transport + ".provider").list()).orElse(List.of());
    }

    AttrList route(AttrList settings) {
        AttrList route = AttrList.empty();
        for (Carrier carrier : byName.values()) {
            route = route.merge(ask(carrier, settings).wishes());
        }
        if (settings.has(HandshakeKeys.TRANSPORT)) {
            route = route.with(HandshakeKeys.TRANSPORT, settings.get(HandshakeKeys.TRANSPORT));
        }
        if (settings.has(HandshakeKeys.RAILS)) {
            route = route.with(HandshakeKeys.RAILS, settings.get(HandshakeKeys.RAILS));
        }
        if (settings.has(HandshakeKeys.PIGGYBACK_LIMIT)) {
            route = route.with(HandshakeKeys.PIGGYBACK_LIMIT.name(), settings.get(HandshakeKeys.PIGGYBACK_LIMIT));
        }
        return route;
    }

    void check(AttrList settings) {
        if (!settings.has(HandshakeKeys.TRANSPORT)) {
            return;
        }
        List<String> asked = settings.get(HandshakeKeys.TRANSPORT);
        if (asked.isEmpty() || (asked.size() == 1 && !byName.containsKey(asked.get(0)))) {
            String typed = String.join("", asked);
            String advice = asProvider(typed)
                    .or(() -> nearest(typed))
                    .map(name -> "did you mean '" + name + "'? ")
                    .orElse("");
            throw new AttrException("bad attribute transport=" + typed + ": no such transport is installed; " + advice
                    + "Installed: " + (byName.isEmpty() ? "none" : String.join(", ", byName.keySet())));
        }
    }

    /** A listener that requires what it lacks would otherwise say nothing until the first caller is refused. */
    void warnOfAbsent(AttrList settings) {
        List<String> asked = asked(settings);
        List<String> named = asked.size() == 1 ? namedProviders(asked.get(0), settings) : List.of();
        if (named.size() == 1) {
            whyNot(get(asked.get(0)), named.get(0))
                    .ifPresent(why -> Faults.LOG.warn(
                            "{}.provider={} is required but unavailable, so callers will be refused: {}",
                            asked.get(0),
                            named.get(0),
                            why));
        }
    }

    List<TransportStatus> survey() {
        List<TransportStatus> statuses = new ArrayList<>();
        byName.forEach((transport, carrier) -> {
            try {
                for (String provider : carrier.providers()) {
                    statuses.add(
                            new CandidateStatus(new Candidate(transport, provider).name(), whyNot(carrier, provider)));
                }
            } catch (RuntimeException | LinkageError e) {
                statuses.add(new CandidateStatus(transport, Optional.of(Faults.describe(e))));
            }
        });
        return List.copyOf(statuses);
    }

    /** With no {@code transport} setting, requiring a provider requires its transport: else it would require nothing. */
    List<String> asked(AttrList settings) {
        if (settings.has(HandshakeKeys.TRANSPORT)) {
            return settings.get(HandshakeKeys.TRANSPORT).stream().distinct().toList();
        }
        return byName.keySet().stream()
                .filter(transport -> namedProviders(transport, settings).size() == 1)
                .toList();
    }

    private static Hello.Installed ask(Carrier carrier, AttrList settings) {
        try {
            return new Hello.Installed(
                    List.copyOf(carrier.providers()),
                    Objects.requireNonNull(carrier.wishes(settings), "wishes"),
                    Optional.empty());
        } catch (RuntimeException | LinkageError e) {
            return new Hello.Installed(List.of(), AttrList.empty(), Optional.of(Faults.describe(e)));
        }
    }

    private static Optional<String> whyNot(Carrier carrier, String provider) {
        try {
            carrier.check(provider);
            return Optional.empty();
        } catch (UnavailableException | RuntimeException | LinkageError e) {
            return Optional.of(Faults.describe(e));
        }
    }

    /** Returns the setting that asks for a provider, if that is what was typed in place of a transport. */
    private Optional<String> asProvider(String typed) {
        String provider = typed.substring(typed.indexOf('/') + 1);
        return byName.keySet().stream()
                .filter(transport -> !provider.isEmpty()
                        && ask(get(transport), AttrList.empty()).providers().contains(provider))
                .findFirst()
                .map(transport -> transport + ".provider=" + provider);
    }

    private Optional<String> nearest(String typed) {
        String word = Candidate.named(typed).transport().toLowerCase(Locale.ROOT);
        return byName.keySet().stream()
                .filter(name -> Text.distance(word, name) <= Math.max(2, name.length() / 3))
                .min(Comparator.comparingInt(name -> Text.distance(word, name)));
    }
}
