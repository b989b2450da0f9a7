package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.mapping.Default;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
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
    private final Map<Format, String> declaring = new IdentityHashMap<>();
    private final List<String> declared = new ArrayList<>();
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
            for (String name : writer.declared) {
                loader.loadClass(name);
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
        if (declaring.containsKey(format)) {
            return declaring.get(format);
        }
        String name = "R" + count++;
        declared.add(name);
        declaring.put(format, name);
        var variants = new StringBuilder();
        for (int i = 0; format.isSealed() && i < format.size(); i++) {
            declared.add(name + "$" + format.name(i));
            variants.append("record %s(%s) implements %s {}"
                    .formatted(format.name(i), components(format.type(i).format()), name));
        }
        String declaration = format.isSealed()
                ? "sealed interface %s { %s }%n".formatted(name, variants)
                : "record %s(%s) {}%n".formatted(name, components(format));
        source.append(declaration);
        declaring.remove(format);
        return name;
    }

    /** Every primitive has the default 1, or true. */
    private String components(Format format) {
        List<String> components = new ArrayList<>();
        for (int i = 0; i < format.size(); i++) {
            Format.Type type = format.type(i);
            String declaration = !type.isNullable()
                    ? "@%s(\"%s\") %s"
                            .formatted(Default.class.getName(), type.kind() == Kind.BOOLEAN ? "true" : "1", java(type))
                    : random.nextInt(4) == 0 ? "java.util.Optional<" + java(type) + ">" : java(type);
            components.add(declaration + " " + format.name(i));
        }
        return String.join(", ", components);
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
                    case BIG_INTEGER -> "java.math.BigInteger";
                    case BIG_DECIMAL -> "java.math.BigDecimal";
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
