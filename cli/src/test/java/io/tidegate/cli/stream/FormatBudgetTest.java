package io.tidegate.cli.stream;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.cli.base.InputException;
import io.tidegate.cli.text.CsvOptions;
import io.tidegate.cli.text.EventReader;
import io.tidegate.cli.text.Source;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FormatBudgetTest {
    @Test
    void theFirstObjectWithNoRoomForItsKeysIsRefusedWithTheCure(@TempDir Path folder) throws IOException {
        Path file = Files.write(
                folder.resolve("in"),
                IntStream.rangeClosed(0, 65_536)
                        .mapToObj(n -> "{\"k" + n + "\":1}")
                        .toList());
        var budget = new FormatBudget();
        try (Source source = Source.open(file.toString(), StandardCharsets.UTF_8)) {
            EventReader input = EventReader.of(source, new CsvOptions());
            for (int i = 0; i < 65_536; i++) {
                budget.fit(input.next(), input);
            }
            assertThatThrownBy(() -> budget.fit(input.next(), input))
                    .isInstanceOf(InputException.class)
                    .hasMessageContainingAll("line 65537", "under one fixed key");
        }
    }
}
