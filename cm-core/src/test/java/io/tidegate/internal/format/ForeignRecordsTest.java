package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Records in a module or class loader that the codec's own cannot see. */
class ForeignRecordsTest {
    private static final int WIDE = 200;

    @TempDir
    static Path classes;

    @BeforeAll
    static void compileAModule() throws Exception {
        String fields = IntStream.range(0, WIDE).mapToObj(i -> "int f" + i).collect(Collectors.joining(", "));
        Path module = Files.writeString(classes.resolve("module-info.java"), "module lab {}");
        Path record =
                Files.writeString(classes.resolve("Wide.java"), "package lab.events; record Wide(" + fields + ") {}");
        String[] arguments = {"-proc:none", "-d", classes.toString(), module.toString(), record.toString()};
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
    }

    @Test
    void aClosedPackageIsReportedWithTheLineThatOpensIt() throws Exception {
        ModuleLayer boot = ModuleLayer.boot();
        Configuration modules =
                boot.configuration().resolve(ModuleFinder.of(classes), ModuleFinder.of(), Set.of("lab"));
        Class<?> type =
                boot.defineModulesWithOneLoader(modules, null).findLoader("lab").loadClass("lab.events.Wide");
        assertThatThrownBy(() -> Codecs.check(type))
                .isInstanceOf(FormatException.class)
                .hasMessageContaining("module-info.java of lab: opens lab.events");
    }

    @Test
    void aWideRecordWorksAndItsLoaderIsNotKeptAlive() throws Exception {
        WeakReference<ClassLoader> loader = useAndDrop();
        await().atMost(Duration.ofSeconds(30)).until(() -> {
            System.gc();
            return loader.get() == null;
        });
    }

    private static WeakReference<ClassLoader> useAndDrop() throws Exception {
        try (var loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, null)) {
            String json = IntStream.range(0, WIDE)
                    .mapToObj(i -> "\"f" + i + "\":" + i)
                    .collect(Collectors.joining(",", "{", "}"));
            Object record = Wire.send(DynamicEvent.fromJson(json), loader.loadClass("lab.events.Wide"));
            assertThat(Wire.send(record, DynamicEvent.class).toJson()).isEqualTo(json);
            return new WeakReference<>(loader);
        }
    }
}
