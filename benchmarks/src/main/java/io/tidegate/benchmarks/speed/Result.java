package io.tidegate.benchmarks.speed;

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
        @Nullable Target target) {
    enum Verdict {
        MET,
        MISSED,
        FAILED,
        NO_TARGET
    }

    Result {
        if (Stream.of(id, work, mode, unit, ours).anyMatch(Objects::isNull)) {
            throw new IllegalArgumentException("a row needs id, work, mode, unit and ours");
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
        if (peer == null || peer.failure() != null || ours.failure() != null) {
            return null;
        }
        List<Double> theirs = peer.rounds();
        return Spread.of(IntStream.range(0, theirs.size())
                .mapToObj(round -> ours.rounds().get(round) / theirs.get(round))
                .toList());
    }

    /** Returns what the target bounds, or null after a failure. */
    @Nullable
    Spread judged() {
        return peer == null ? ours.spread() : ratio();
    }

    @JsonProperty
    Verdict verdict() {
        Spread judged = judged();
        if (judged == null) {
            return Verdict.FAILED;
        }
        if (target == null) {
            return Verdict.NO_TARGET;
        }
        return target.metBy(judged.median()) ? Verdict.MET : Verdict.MISSED;
    }

    List<String> failures() {
        return Stream.concat(Stream.of(ours), Stream.ofNullable(peer))
                .filter(series -> series.failure() != null)
                .map(series -> series.contender() + " failed: " + series.failure())
                .toList();
    }
}
