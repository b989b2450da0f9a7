package io.tidegate.tests.project;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class LayersTest {
    private static final Path ROOT = Path.of(System.getProperty("tidegate.root"));
    private static final String[] PUBLIC_API = {
        "io.tidegate",
        "io.tidegate.attr",
        "io.tidegate.flow",
        "io.tidegate.mapping",
        "io.tidegate.stone",
        "io.tidegate.evpath"
    };
    private static final String[] OUTSIDE = {"java..", "javax..", "org..", "com..", "picocli.."};

    private static JavaClasses all;

    @BeforeAll
    static void read() {
        all = new ClassFileImporter()
                .importPaths(Stream.of(
                                "attr-lists",
                                "pull-scheduler",
                                "cm-core",
                                "transport-socket",
                                "transport-fabric",
                                "evpath-bridge",
                                "cli",
                                "examples")
                        .map(LayersTest::classesOf)
                        .toList());
    }

    private static Path classesOf(String module) {
        return ROOT.resolve(module).resolve("target/classes");
    }

    private static String[] allowed(String... own) {
        return Stream.of(PUBLIC_API, OUTSIDE, own).flatMap(Stream::of).toArray(String[]::new);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.(**)").should().beFreeOfCycles().check(all);
    }

    /** Class files hold the names of all that a class uses, and all its messages. */
    @Test
    void theCoreNamesNoTransport() throws IOException {
        Pattern transport = Pattern.compile(
                "(?i)fabric|tidegate[./]socket|\\btcp\\b|/dev/shm"
                        + "|\\x00\\x06socket|\\x00\\x05verbs|\\x00\\x03shm" // whole constants, after their lengths
                );
        try (Stream<Path> files = Files.walk(classesOf("cm-core"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .isNotEmpty()
                    .allSatisfy(file -> assertThat(transport
                                    .matcher(Files.readString(file, ISO_8859_1))
                                    .results()
                                    .map(found -> found.group()))
                            .as("%s", file)
                            .isEmpty());
        }
    }

    @Test
    void nativeCallsAreInOnePackage() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.tidegate.fabric.ffi")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("com.kenai..", "jnr..", "sun..", "jdk.internal..")
                .check(all);
        noMethods().should().haveModifier(JavaModifier.NATIVE).check(all);
    }

    @Test
    void theCommandAndTheExamplesUseThePublicApiAlone() {
        classes()
                .that()
                .resideInAPackage("io.tidegate.cli..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(allowed("io.tidegate.cli..", "io.tidegate.spi"))
                .check(all);
        classes()
                .that()
                .resideInAPackage("io.tidegate.examples..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(allowed("io.tidegate.examples.."))
                .check(all);
    }

    @Test
    void transportsUseThePublicApiAlone() {
        noClasses()
                .that()
                .resideInAnyPackage("io.tidegate.socket..", "io.tidegate.fabric..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.tidegate.internal..", "io.tidegate.schedule..")
                .check(all);
    }
}
