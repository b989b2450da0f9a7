package io.tidegate.cli.stones;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FieldSelectionTest {
    private static String select(String event, String... namesAndSources) {
        Map<String, String> sources = new LinkedHashMap<>();
        for (int i = 0; i < namesAndSources.length; i += 2) {
            sources.put(namesAndSources[i], namesAndSources[i + 1]);
        }
        return new FieldSelection(sources).apply(DynamicEvent.fromJson(event)).toJson();
    }

    @Test
    void fieldsAreOrderedRenamedAndTakenFromNestedRecords() {
        assertThat(select(
                        "{\"a\":1,\"b.c\":2,\"at\":{\"x\":2.5,\"y\":null},\"z\":0}",
                        "x",
                        "at.x",
                        "b.c",
                        "b.c",
                        "first",
                        "a",
                        "y",
                        "at.y"))
                .isEqualTo("{\"x\":2.5,\"b.c\":2,\"first\":1,\"y\":null}");
    }

    @Test
    void aRecordThatIsNullGivesNullForItsFields() {
        assertThat(select("{\"at\":null}", "x", "at.x")).isEqualTo("{\"x\":null}");
    }

    @Test
    void aMissingFieldIsAnErrorThatNamesIt() {
        assertThatThrownBy(() -> select("{\"value\":1}", "v", "vaule"))
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll("'vaule'", "value");
    }
}
