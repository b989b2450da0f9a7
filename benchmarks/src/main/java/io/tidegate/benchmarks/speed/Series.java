package io.tidegate.benchmarks.speed;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One contender's figure in each round, or else why it has none. */
@JsonIgnoreProperties(value = "spread", allowGetters = true)
record Series(
        String contender, List<Double> rounds, @Nullable String failure) {
    Series {
        rounds = List.copyOf(rounds);
        if (rounds.isEmpty() == (failure == null)) {
            throw new IllegalArgumentException(contender + " must have either figures or a failure");
        }
    }

    @JsonProperty
    @Nullable
    Spread spread() {
        return failure == null ? Spread.of(rounds) : null;
    }
}
