package io.tidegate.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.LogLines;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.YamlNode;
import io.tidegate.cli.workflow.Workflow;
import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.slf4j.spi.SLF4JServiceProvider;

/** The classes that a workflow's file brings, in {@code classpath} or compiled from {@code sources}. Immutable. */
final class UserClasses {
    private static final String LOGGER = "META-INF/services/" + SLF4JServiceProvider.class.getName();

    private final List<Path> entries = new ArrayList<>();

    /** Finds the jars, and compiles the sources into the run's folder. */
    UserClasses(Workflow workflow, Wiring wiring, Path folder) throws IOException {
        if (workflow.classpath().isEmpty() && workflow.sources().isEmpty()) {
            return;
        }
        Path compiled = folder.resolve(".classes");
        Files.createDirectories(compiled.resolve(LOGGER).getParent());
        entries.add(compiled);
        for (YamlNode entry : workflow.classpath()) {
            Path path = path(entry, wiring);
            entries.addAll(
                    path.endsWith("*")
                            ? find(existing(path.resolveSibling(""), entry), 1, ".jar")
                            : List.of(existing(path, entry)));
        }
        if (!workflow.sources().isEmpty()) {
            compile(workflow.sources(), wiring, compiled);
        }
        try (URLClassLoader loader = loader()) {
            // With no logger at all, a program would drop Tidegate's warnings.
            if (loader.findResource(LOGGER) == null) {
                Files.writeString(compiled.resolve(LOGGER), LogLines.class.getName());
            }
        }
    }

    /** Returns the class path of this command. */
    static String own() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
    }

    /** Returns these classes and Tidegate's as a class path, if the file brings any. */
    Optional<String> forCommands() {
        return entries.isEmpty()
                ? Optional.empty()
                : Optional.of(entries.stream()
                                .map(entry -> entry + File.pathSeparator)
                                .collect(Collectors.joining())
                        + own());
    }

    /** Returns a loader of these classes, for the caller to close. */
    URLClassLoader loader() throws IOException {
        var urls = new URL[entries.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = entries.get(i).toUri().toURL();
        }
        return new URLClassLoader(urls, UserClasses.class.getClassLoader());
    }

    private void compile(List<YamlNode> sources, Wiring wiring, Path target) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            throw sources.get(0)
                    .fault("'sources' needs a JDK, and this Java has no compiler; give a jar in 'classpath'");
        }
        List<Path> files = new ArrayList<>();
        for (YamlNode source : sources) {
            List<Path> found = find(existing(path(source, wiring), source), Integer.MAX_VALUE, ".java");
            if (found.isEmpty()) {
                throw source.fault("this is neither a .java file nor a folder of them");
            }
            files.addAll(found);
        }
        var errors = new StringWriter();
        List<String> options =
                List.of("-d", target.toString(), "-cp", forCommands().orElseThrow(), "-proc:none", "-nowarn");
        try (StandardJavaFileManager manager = compiler.getStandardFileManager(null, null, UTF_8)) {
            if (!compiler.getTask(errors, manager, null, options, null, manager.getJavaFileObjectsFromPaths(files))
                    .call()) {
                Messages.show(errors.toString().replace('\t', ' ').lines().toList());
                throw sources.get(0).fault("the sources do not compile");
            }
        }
    }

    private static Path path(YamlNode entry, Wiring wiring) {
        return Path.of(wiring.expand(entry.text(), entry, null)).toAbsolutePath();
    }

    private static Path existing(Path path, YamlNode entry) throws IOException {
        if (!Files.exists(path)) {
            throw entry.fault("there is no " + path + "; write $(dir)/NAME for what lies beside this file");
        }
        return path.toRealPath();
    }

    private static List<Path> find(Path start, int depth, String ending) throws IOException {
        try (Stream<Path> files = Files.walk(start, depth)) {
            return files.filter(file -> file.toString().endsWith(ending) && !file.endsWith("module-info.java"))
                    .sorted()
                    .toList();
        } catch (UncheckedIOException | FileSystemException e) {
            throw new InputException("cannot list " + start + ": " + e.getMessage());
        }
    }
}
