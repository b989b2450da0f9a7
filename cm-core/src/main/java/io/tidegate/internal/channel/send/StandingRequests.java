package io.tidegate.internal.channel.send;

import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.wire.StreamNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A manager's standing requests from subscribers that dialled in, present or away. It belongs to the loop. */
final class StandingRequests {
    /** How many absent ones are remembered after their time is up, so that they can be told what they missed. */
    private static final int REMEMBERED = 4096;

    /** How many may be absent in all. */
    private static final int LIMIT = 1 << 18;

    private final Map<String, Map<Object, StandingRequest>> byName = new HashMap<>();
    private final Map<String, Map<Object, StandingRequest>> byPattern = new LinkedHashMap<>();
    private final Set<StandingRequest> absent = new LinkedHashSet<>();

    /** Adds a request, and returns the one whose place it takes. */
    @Nullable
    StandingRequest add(StandingRequest request) {
        Map<Object, StandingRequest> alike =
                indexOf(request).computeIfAbsent(request.pattern, unused -> new LinkedHashMap<>());
        StandingRequest former = alike.put(keyOf(request), request);
        if (former == null && !absent.isEmpty() && request.options.asksAtLeastOnce()) {
            former = alike.values().stream()
                    .filter(other -> other.owner == null && replaces(request.options, other.options))
                    .findFirst()
                    .orElse(null);
        }
        if (former != null) {
            remove(former);
        }
        return former;
    }

    void remove(StandingRequest request) {
        absent.remove(request);
        indexOf(request)
                .computeIfPresent(
                        request.pattern,
                        (unused, alike) -> alike.remove(keyOf(request), request) && alike.isEmpty() ? null : alike);
    }

    /** Keeps a request standing while its subscriber is away, if that may come back and is owed anything. */
    void leave(StandingRequest request, Place.Vacancy how) {
        SubscribeOptions options = request.options;
        boolean redials = !how.closed() && !options.redialTimeout().equals(Optional.of(Duration.ZERO));
        boolean over = request.satisfied && !StreamNames.isPattern(request.pattern);
        request.owner = null;
        request.absence = how;
        if (over || !(redials || options.asksAtLeastOnce() || !options.name().isEmpty())) {
            remove(request);
        } else if (stands(request)) {
            absent.add(request);
        }
        while (absent.size() > REMEMBERED) {
            StandingRequest oldest = absent.iterator().next();
            if (Objects.requireNonNull(oldest.absence).deadline().remaining() > 0 && absent.size() <= LIMIT) {
                return;
            }
            remove(oldest);
        }
    }

    /** Returns whether a request is here: not one that answered an advert, or was given up or succeeded. */
    boolean stands(StandingRequest request) {
        return indexOf(request).getOrDefault(request.pattern, Map.of()).get(keyOf(request)) == request;
    }

    List<StandingRequest> matching(String stream) {
        List<StandingRequest> found =
                new ArrayList<>(byName.getOrDefault(stream, Map.of()).values());
        byPattern.forEach(
                (pattern, alike) -> found.addAll(StreamNames.matches(pattern, stream) ? alike.values() : List.of()));
        return found;
    }

    private Map<String, Map<Object, StandingRequest>> indexOf(StandingRequest request) {
        return StreamNames.isPattern(request.pattern) ? byPattern : byName;
    }

    private static Object keyOf(StandingRequest request) {
        return isNamed(request.options) ? request.options.name() : (Object) request.options.identity();
    }

    private static boolean isNamed(SubscribeOptions options) {
        return !options.name().isEmpty() && !options.isGroup();
    }

    private static boolean replaces(SubscribeOptions newcomer, SubscribeOptions former) {
        return !isNamed(newcomer)
                && !isNamed(former)
                && former.asksAtLeastOnce()
                && newcomer.group().equals(former.group())
                && newcomer.where().equals(former.where());
    }
}
