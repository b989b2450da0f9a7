package io.tidegate.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.Format;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import javax.tools.ToolProvider;

/** Compiles a record class for each of some formats, so that generated formats reach the compiled codecs. */
final class RecordClasses {
    private final StringBuilder source = new StringBuilder();
    private final Random random;
    private int count;

    private RecordClasses(Random random) {
        this.random = random;
    }

    static Map<Format, Class<?>> compile(List<Format> formats, Random random) throws Exception {
        var writer = new RecordClasses(random);
        List<String> names = formats.stream().map(writer::declare).toList();
        Path folder = Files.createTempDirectory("records");
        try (var loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, Block.class.getClassLoader())) {
            Path file = Files.writeString(folder.resolve("Generated.java"), writer.source);
            Path library = Path.of(Block.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            assertThat(ToolProvider.getSystemJavaCompiler()
                            .run(null, null, null, "-proc:none", "-cp", library.toString(), file.toString()))
                    .isZero();
            for (int i = 0; i < writer.count; i++) {
                loader.loadClass("R" + i);
            }
            Map<Format, Class<?>> classes = new HashMap<>();
            for (int i = 0; i < formats.size(); i++) {
                classes.put(formats.get(i), loader.loadClass(names.get(i)));
            }
            return classes;
        } finally {
            try (var files = Files.list(folder)) {
                for (Path file : files.toList()) {
                    Files.delete(file);
                }
            }
            Files.delete(folder);
        }
    }

    private String declare(Format format) {
        List<String> components = new ArrayList<>();
        for (int i = 0; i < format.size(); i++) {
            components.add(java(format.type(i)) + " " + format.name(i));
        }
        String name = "R" + count++;
        source.append("record %s(%s) {}%n".formatted(name, String.join(", ", components)));
        return name;
    }

    private String java(Format.Type type) {
        String lower = type.kind().name().toLowerCase(Locale.ROOT);
        String capital = type.kind().name().charAt(0) + lower.substring(1);
        return !type.isNullable()
                ? lower
                : switch (type.kind()) {
                    case CHAR -> "Character";
                    case INT -> "Integer";
                    case INSTANT, DURATION -> "java.time." + capital;
                    case UUID -> "java.util.UUID";
                    case BLOCK -> Block.class.getName();
                    case LIST ->
                        type.element().isNullable() && random.nextBoolean()
                                ? "java.util.List<" + java(type.element()) + ">"
                                : java(type.element()) + "[]";
                    case MAP -> "java.util.Map<" + java(type.key()) + ", " + java(type.element()) + ">";
                    case RECORD -> declare(type.format());
                    default -> capital;
                };
    }
}
