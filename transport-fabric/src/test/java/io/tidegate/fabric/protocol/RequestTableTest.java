package io.tidegate.fabric.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RequestTableTest {
    private final RequestTable<String> table = new RequestTable<>();

    @Test
    void aReusedSlotDoesNotAnswerToItsOldId() {
        long old = table.add("old");
        assertThat(table.remove(old)).isEqualTo("old");
        long fresh = table.add("fresh");
        assertThat((int) fresh).isEqualTo((int) old);
        assertThat(table.remove(old)).isNull();
        assertThat(table.remove(fresh)).isEqualTo("fresh");
        assertThat(table.remove(fresh)).isNull();
    }

    @Test
    void inventedIdsFindNothing() {
        long id = table.add("only");
        for (long invented : new long[] {0, -1, id + 1, id + (1L << 32), Long.MIN_VALUE, Integer.MAX_VALUE}) {
            assertThat(table.remove(invented)).isNull();
        }
        assertThat(table.removeAll()).containsExactly("only");
        assertThat(table.removeAll()).isEmpty();
    }
}
