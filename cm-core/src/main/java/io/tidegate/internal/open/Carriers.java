package io.tidegate.internal.open;

import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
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

    Hello hello(String name, AttrList settings) {
        Map<String, Hello.Installed> installed = new LinkedHashMap<>();
        byName.forEach((transport, carrier) -> installed.put(transport, ask(carrier, settings)));
        return new Hello(
                name,
                settings.get(OpenKeys.PEER_TIMEOUT),
                settings.find(OpenKeys.PIGGYBACK_LIMIT),
                asked(settings),
                installed);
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
        if (settings.has(OpenKeys.TRANSPORT)) {
            route = route.with(OpenKeys.TRANSPORT, settings.get(OpenKeys.TRANSPORT));
        }
        if (settings.has(OpenKeys.PIGGYBACK_LIMIT)) {
            route = route.with(OpenKeys.PIGGYBACK_LIMIT.name(), settings.get(OpenKeys.PIGGYBACK_LIMIT));
        }
        return route;
    }

    void check(AttrList settings) {
        if (!settings.has(OpenKeys.TRANSPORT)) {
            return;
        }
        List<String> asked = settings.get(OpenKeys.TRANSPORT);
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
                    statuses.add(new Status(new Candidate(transport, provider).name(), whyNot(carrier, provider)));
                }
            } catch (RuntimeException | LinkageError e) {
                statuses.add(new Status(transport, Optional.of(Faults.describe(e))));
            }
        });
        return List.copyOf(statuses);
    }

    /** With no {@code transport} setting, requiring a provider requires its transport: else it would require nothing. */
    List<String> asked(AttrList settings) {
        if (settings.has(OpenKeys.TRANSPORT)) {
            return settings.get(OpenKeys.TRANSPORT).stream().distinct().toList();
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
                .filter(name -> edits(word, name) <= Math.max(2, name.length() / 3))
                .min(Comparator.comparingInt(name -> edits(word, name)));
    }

    /** Counts the insertions, deletions and replacements that turn one word into the other. */
    private static int edits(String from, String to) {
        int[] row = new int[to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            int[] above = row.clone();
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    row[j] = i + j;
                } else {
                    int replace = above[j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                    row[j] = Math.min(replace, Math.min(above[j], row[j - 1]) + 1);
                }
            }
        }
        return row[to.length()];
    }
}
