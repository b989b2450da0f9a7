package io.tidegate.fabric.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.Optional;
import org.junit.jupiter.api.Test;

class LibfabricConditionTest {
    @Test
    void aSkipNamesTheTestAndTheCause() {
        var result = LibfabricCondition.decide("AnExample", Optional.of("a pretended absence"), false);

        assertThat(result.isDisabled()).isTrue();
        assertThat(result.getReason().orElseThrow()).contains("AnExample", "a pretended absence");
    }

    @Test
    void inCiASkipIsAFailure() {
        assertThatIllegalStateException()
                .isThrownBy(() -> LibfabricCondition.decide("AnExample", Optional.of("no library"), true))
                .withMessageContainingAll("AnExample", "no library");
        assertThat(LibfabricCondition.decide("AnExample", Optional.empty(), true)
                        .isDisabled())
                .isFalse();
    }
}
