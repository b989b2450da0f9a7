package io.tidegate.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlinkPageTest {
    @Test
    void theFirstExampleCompiles(@TempDir Path folder) throws IOException {
        String page = Files.readString(Path.of(System.getProperty("tidegate.root"), "docs/reference/flink.md"));
        Path example = Files.writeString(folder.resolve("Alarms.java"), page.split("```(java)?\n")[1]);

        int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", example.toString());

        assertThat(status).isZero();
    }
}
