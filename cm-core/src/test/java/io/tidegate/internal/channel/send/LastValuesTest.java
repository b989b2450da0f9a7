package io.tidegate.internal.channel.send;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LastValuesTest {
    @Test
    void theQuietestKeysGiveWayAtTheLimitAndAreCounted() {
        var values = new LastValues(1, 3 * 256);
        values.add(1L, 1);
        values.add(2L, 2);
        values.add(3L, 3);
        values.add(1L, 4);
        values.add(4L, 5);

        assertThat(values.after(0)).map(LastValues.Value::sequence).containsExactly(3L, 4L, 5L);
        assertThat(values.replaced()).isOne();
        assertThat(values.evicted()).isOne();
    }
}
