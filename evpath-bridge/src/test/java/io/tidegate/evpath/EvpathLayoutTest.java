package io.tidegate.evpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.FormatException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvpathLayoutTest {
    record Cell(byte level, double depth) {}

    record Chart(boolean open, Long serial, Cell home, List<Cell> cells, Instant at) {}

    record Grid(double[][] rows) {}

    @Test
    void aRecordIsLaidOutAsACCompilerWould() {
        String json = """
                {"structs":[{"name":"chart","size":56,"fields":[{"name":"open","type":"boolean","size":4,"offset":0},\
                {"name":"serial","type":"*integer","size":8,"offset":8},{"name":"home","type":"Cell","size":16,"offset":16},\
                {"name":"cells_count","type":"integer","size":4,"offset":32},\
                {"name":"cells","type":"Cell[cells_count]","size":16,"offset":40},\
                {"name":"at","type":"string","size":8,"offset":48}]},\
                {"name":"Cell","size":16,"fields":[{"name":"level","type":"integer","size":1,"offset":0},\
                {"name":"depth","type":"double","size":8,"offset":8}]}]}""";

        assertThat(EvpathLayout.of("chart", Chart.class)).hasToString(json);
        assertThat(EvpathLayout.fromJson(json)).hasToString(json);
        assertThatThrownBy(() -> EvpathLayout.of("grid", Grid.class)).hasMessageContaining("field 'grid.rows'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "type": "double[m]"                 | its length 'm' is not an integer field
            "type": "double[2"                  | is not a type
            "type": "double[0]"                 | is not a type
            "type": "s"                         | contains itself
            "type": "*t"                        | 't' is neither a described struct
            "type": "double", "size": 16        | Java has no 'double' of 16 bytes
            "type": "string", "size": 4         | one element has 8 bytes
            "type": "integer", "offset": 2      | the field before it ends at 4
            "type": "double[2000000000][2]"     | is not a type
            "type": "double[2000000000]"        | beyond 1 GiB
            "tpye": "double"                    | 'type'
            "size": 4                           | it lacks "type"
            """)
    void aMistakeNamesItsField(String rest, String words) {
        String json = "{\"name\": \"s\", \"fields\": [{\"name\": \"n\", \"type\": \"integer\"}, {\"name\": \"x\", "
                + rest + "}]}";

        assertThatThrownBy(() -> EvpathLayout.fromJson(json))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("field 's.x'")
                .hasMessageContaining(words);
    }
}
