package io.tidegate.fabric.nativecalls;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.fabric.testing.LibfabricCondition;
import io.tidegate.fabric.testing.NeedsLibfabric;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@NeedsLibfabric(headers = true)
class AbiTest {
    private static final String HEADERS =
            "netinet/in poll signal stddef stdio sys/eventfd sys/resource rdma/fabric rdma/fi_cm"
                    + " rdma/fi_domain rdma/fi_endpoint rdma/fi_errno rdma/fi_rma";

    @TempDir
    Path folder;

    @Test
    void everyConstantAndOffsetIsWhatTheHeadersSay() throws Exception {
        Map<String, Long> ours = new TreeMap<>();
        for (Field constant : Abi.class.getDeclaredFields()) {
            ours.put(constant.getName(), constant.getLong(null));
        }
        for (Class<?> layout : Abi.class.getDeclaredClasses()) {
            String struct = "struct " + lower(layout.getSimpleName().replaceAll("(?<=.)([A-Z])", "_$1"));
            for (Field field : layout.getDeclaredFields()) {
                String name = field.getName();
                ours.put(
                        name.equals("BYTES")
                                ? "sizeof(" + struct + ")"
                                : "offsetof(" + struct + "," + lower(name) + ")",
                        field.getLong(null));
            }
        }

        assertThat(ours).containsKeys("FI_RMA", "offsetof(struct fi_msg_rma,context)", "sizeof(struct fi_context2)");
        assertThat(evaluate(ours.keySet())).containsExactlyInAnyOrderEntriesOf(ours);
    }

    @Test
    void structsThatAreOversizedFitTheirRoom() throws Exception {
        var sizes = List.of(
                "sizeof(struct sigaction)",
                "sizeof(struct fi_av_attr)",
                "sizeof(struct fi_cq_attr)",
                "sizeof(struct fi_eq_attr)",
                "sizeof(struct fi_eq_err_entry)",
                "sizeof(struct fi_cq_err_entry)");

        assertThat(evaluate(sizes).values()).hasSize(6).allMatch(bytes -> bytes <= 256);
    }

    private Map<String, Long> evaluate(Iterable<String> expressions) throws Exception {
        var source = new StringBuilder();
        for (String header : HEADERS.split(" ")) {
            source.append("#include <").append(header).append(".h>\n");
        }
        source.append("int main(void) {\n");
        expressions.forEach(e -> source.append("printf(\"" + e + "=%lld\\n\", (long long) (" + e + "));\n"));
        Files.writeString(folder.resolve("abi.c"), source.append("return 0;\n}\n"));
        List<String> compile = LibfabricCondition.compiler();
        compile.addAll(List.of("-o", "abi", "abi.c"));
        run(compile);
        Map<String, Long> values = new TreeMap<>();
        for (String line : run(List.of(folder.resolve("abi").toString()))) {
            String[] parts = line.split("=");
            values.put(parts[0], Long.parseLong(parts[1]));
        }
        return values;
    }

    private List<String> run(List<String> command) throws Exception {
        Path output = folder.resolve("output");
        Process process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(60, TimeUnit.SECONDS)).isTrue();
            assertThat(process.exitValue()).as(Files.readString(output)).isZero();
            return Files.readAllLines(output);
        } finally {
            process.destroyForcibly();
        }
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
