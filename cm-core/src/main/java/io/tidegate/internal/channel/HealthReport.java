package io.tidegate.internal.channel;

import io.tidegate.Health;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A state and its cause. Immutable. */
public record HealthReport(State state, Optional<String> cause) implements Health {
    /** Picks the state that matters most. A cause is null where its state does not apply. */
    public static Health of(boolean closed, @Nullable String failed, @Nullable String recovering, boolean ended) {
        if (closed) {
            return new HealthReport(State.CLOSED, Optional.empty());
        } else if (failed != null) {
            return new HealthReport(State.FAILED, Optional.of(failed));
        } else if (recovering != null) {
            return new HealthReport(State.RECOVERING, Optional.of(recovering));
        }
        return new HealthReport(ended ? State.ENDED : State.WORKING, Optional.empty());
    }

    @Override
    public String toString() {
        return state + cause.map(": "::concat).orElse("");
    }
}
