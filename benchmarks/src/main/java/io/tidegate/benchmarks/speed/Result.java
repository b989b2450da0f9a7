package io.tidegate.benchmarks.speed;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A measured row. It holds all that a report needs, so that a saved one can be shown with no catalogue. */
@JsonIgnoreProperties(
        value = {"ratio", "verdict"},
        allowGetters = true)
record Result(
        String id,
        String work,
        String mode,
        String unit,
        Series ours,
        @Nullable Series peer,
        @Nullable Target target,
        List<Conditions> conditions) {
    /** A verdict is settled once the rounds on one side of the target outnumber those on the other by this many. */
    static final int LEAD = 3;

    enum Verdict {
        MET,
        MISSED,
        /** Too close to the target to call. */
        LEVEL,
        FAILED,
        NO_TARGET
    }

    Result {
        if (Stream.of(id, work, mode, unit, ours, conditions).anyMatch(Objects::isNull)) {
            throw new IllegalArgumentException("a row needs id, work, mode, unit, ours and conditions");
        }
        if (peer != null
                && peer.failure() == null
                && ours.failure() == null
                && peer.rounds().size() != ours.rounds().size()) {
            throw new IllegalArgumentException("the two sides of " + id + " have different numbers of rounds");
        }
    }

    /** Returns ours over the peer's, round by round, since the machine's speed drifts between rounds. */
    @JsonProperty
    @Nullable
    Spread ratio() {
        return peer == null || !isMeasured() ? null : Spread.of(judged());
    }

    @JsonProperty
    Verdict verdict() {
        if (!isMeasured()) {
            return Verdict.FAILED;
        } else if (target == null) {
            return Verdict.NO_TARGET;
        }
        int lead = lead(target);
        if (Math.abs(lead) < Math.min(LEAD, ours.rounds().size())) {
            return Verdict.LEVEL;
        }
        return lead > 0 ? Verdict.MET : Verdict.MISSED;
    }

    @JsonIgnore
    boolean isMeasured() {
        return failures().isEmpty();
    }

    /** Returns whether more rounds could settle it. */
    @JsonIgnore
    boolean isOpen() {
        return isMeasured() && target != null && Math.abs(lead(target)) < LEAD;
    }

    private int lead(Target bound) {
        return judged().stream().mapToInt(value -> bound.metBy(value) ? 1 : -1).sum();
    }

    /** Returns what the target bounds, for each round. */
    private List<Double> judged() {
        Series other = peer;
        return other == null
                ? ours.rounds()
                : IntStream.range(0, ours.rounds().size())
                        .mapToObj(round ->
                                ours.rounds().get(round) / other.rounds().get(round))
                        .toList();
    }

    List<String> failures() {
        return Stream.concat(Stream.of(ours), Stream.ofNullable(peer))
                .filter(series -> series.failure() != null)
                .map(series -> series.contender() + " failed: " + series.failure())
                .toList();
    }
}
