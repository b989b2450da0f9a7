package io.tidegate.internal.handshake;

import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.base.Text;
import io.tidegate.spi.UnavailableException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The candidates of one negotiation: which are still to be tried, and why the others are out. It belongs to its
 * {@link Negotiation}.
 */
final class TransportCandidates {
    private static final String NOT_ASKED = "not asked for";
    private static final String RANKED_BELOW = "ranked below ";
    private static final Key<String> NAME = Key.text("name");
    private static final Key<String> REASON = Key.text("reason");
    private static final int MAX_REJECTIONS = 128;

    private final Hello dialler;
    private final Hello listener;
    private final List<Candidate> ranked;
    private final Set<String> broken = new HashSet<>();
    private final Deque<Candidate> untried = new ArrayDeque<>();
    /** In order of rank. A candidate that may still be chosen has no reason yet. */
    private final Map<String, Optional<String>> reasons = new LinkedHashMap<>();

    TransportCandidates(Hello dialler, Hello listener, Carriers carriers, boolean atDialler) {
        this.dialler = dialler;
        this.listener = listener;
        Set<String> transports = new LinkedHashSet<>(dialler.asked());
        transports.addAll(listener.asked());
        transports.addAll(dialler.installed().keySet());
        transports.addAll(listener.installed().keySet());
        for (String transport : transports) {
            consider(transport, carriers, atDialler);
        }
        ranked = List.copyOf(untried);
    }

    boolean isLast(Candidate candidate) {
        return ranked.indexOf(candidate) == ranked.size() - 1;
    }

    /** Takes the best candidate that has not been tried. */
    @Nullable
    Candidate next() {
        return untried.poll();
    }

    /** Takes the candidate that the dialler proposes, or throws the reason why this end does not allow it. */
    void take(Candidate proposed) throws UnavailableException {
        if (!untried.remove(proposed)) {
            throw new UnavailableException(reasons.getOrDefault(proposed.name(), Optional.empty())
                    .or(() -> reasons.getOrDefault(proposed.transport(), Optional.empty()))
                    .orElse("not among its candidates"));
        }
    }

    void reject(Candidate candidate, boolean atDialler, String why) {
        reasons.put(candidate.name(), Optional.of("at the " + Handshake.role(atDialler) + ": " + why));
    }

    /** The candidate attached at both ends and then did not work, which is worth a warning even if nobody named it. */
    void markBroken(Candidate candidate) {
        broken.add(candidate.name());
    }

    void choose(Candidate winner) {
        for (Candidate loser : untried) {
            reasons.put(loser.name(), Optional.of(RANKED_BELOW + winner.name()));
        }
    }

    List<AttrList> encodeRejections() {
        return rejections().stream()
                .map(status -> AttrList.empty()
                        .with(NAME, status.name())
                        .with(REASON, status.reason().orElseThrow()))
                .toList();
    }

    /** The listener adopts the dialler's account, which is the only complete one. */
    void adoptRejections(List<AttrList> rejections) {
        reasons.clear();
        for (AttrList entry : rejections.subList(0, Math.min(rejections.size(), MAX_REJECTIONS))) {
            reasons.put(Text.printable(entry.get(NAME)), Optional.of(Text.printable(entry.get(REASON))));
        }
    }

    List<TransportStatus> rejections() {
        List<TransportStatus> statuses = new ArrayList<>();
        reasons.forEach((name, reason) -> {
            if (reason.isPresent()) {
                statuses.add(new CandidateStatus(name, reason.map(Text::printable)));
            }
        });
        return List.copyOf(statuses);
    }

    /** Says why nothing is left, with both ends' values. */
    String explainFailure() {
        var text = new StringBuilder("no transport suits both ends: the dialler " + dialler.name() + " asks for "
                + dialler.values() + " and the listener " + listener.name() + " for " + listener.values());
        for (TransportStatus status : rejections()) {
            if (!status.reason().orElseThrow().equals(NOT_ASKED)) {
                text.append("; ").append(status);
            }
        }
        return text.toString();
    }

    /** Returns the rejected candidates that one end's settings named and preferred to the winner, or that broke. */
    List<TransportStatus> fallbacks(Candidate winner, AttrList settings, Hello own) {
        List<TransportStatus> passedOver = new ArrayList<>();
        for (TransportStatus status : rejections()) {
            String reason = status.reason().orElseThrow();
            if (!reason.equals(NOT_ASKED)
                    && !reason.startsWith(RANKED_BELOW)
                    && (broken.contains(status.name())
                            || preferred(Candidate.named(status.name()), winner, settings, own))) {
                passedOver.add(status);
            }
        }
        return passedOver;
    }

    private static boolean preferred(Candidate loser, Candidate winner, AttrList settings, Hello own) {
        String transport = loser.transport();
        List<String> providers =
                own.installed().containsKey(transport) ? Carriers.namedProviders(transport, settings) : List.of();
        if (transport.equals(winner.transport())) {
            return precedes(providers, loser.provider(), winner.provider());
        }
        return own.asked().isEmpty() ? !providers.isEmpty() : precedes(own.asked(), transport, winner.transport());
    }

    private static boolean precedes(List<String> order, String first, String second) {
        return order.contains(first) && order.indexOf(first) < order.indexOf(second);
    }

    private void consider(String transport, Carriers carriers, boolean atDialler) {
        Hello.Installed near = dialler.installed().get(transport);
        Hello.Installed far = listener.installed().get(transport);
        var whole = new Candidate(transport, "");
        if (!dialler.allows(transport) || !listener.allows(transport)) {
            String ends = ends(!dialler.allows(transport), !listener.allows(transport));
            reasons.put(transport, Optional.of(NOT_ASKED + " by " + ends));
        } else if (near == null || far == null) {
            reasons.put(transport, Optional.of("not installed at " + ends(near == null, far == null)));
        } else if (near.failure().isPresent()) {
            reject(whole, true, near.failure().get());
        } else if (far.failure().isPresent()) {
            reject(whole, false, far.failure().get());
        } else {
            try {
                enter(transport, carriers.get(transport).choose(near.wishes(), far.wishes()), near.providers());
            } catch (UnavailableException e) {
                reasons.put(transport, Optional.of(Faults.describe(e)));
            } catch (RuntimeException | LinkageError e) {
                reject(whole, atDialler, Faults.describe(e));
            }
        }
    }

    private void enter(String transport, List<String> chosen, List<String> all) throws UnavailableException {
        if (chosen.isEmpty()) {
            throw new UnavailableException("no provider suits both ends");
        }
        for (String provider : new LinkedHashSet<>(List.copyOf(chosen))) {
            var candidate = new Candidate(transport, provider);
            untried.add(candidate);
            reasons.put(candidate.name(), Optional.empty());
        }
        for (String provider : all) {
            reasons.putIfAbsent(new Candidate(transport, provider).name(), Optional.of(NOT_ASKED));
        }
    }

    private static String ends(boolean dialler, boolean listener) {
        return dialler && listener ? "either end" : "the " + Handshake.role(dialler);
    }
}
