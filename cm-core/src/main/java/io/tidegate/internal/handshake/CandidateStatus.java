package io.tidegate.internal.handshake;

import io.tidegate.TransportStatus;
import java.util.Optional;

/** A candidate, and why it is not used if it is not. */
record CandidateStatus(String name, Optional<String> reason) implements TransportStatus {
    @Override
    public String toString() {
        return name + ": " + reason.orElse("available");
    }
}
