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
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LayersTest {
    private static final Path ROOT = Path.of(System.getProperty("tidegate.root"));
    private static final String[] PUBLIC_API = {
        "io.tidegate",
        "io.tidegate.arrays",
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
                                "transport-datagram",
                                "evpath-bridge",
                                "micrometer",
                                "arrays",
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

    /**
     * The table in docs/internals/architecture.md. Each row names a package, and then the others of the table that it
     * may use.
     */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "format",
                "log format memory",
                "wire format memory",
                "store log format",
                "channel store log wire filter format memory",
                "bulk memory wire",
                "connection bulk wire handshake format memory",
                "handshake",
                "relay",
                "client channel store log wire filter format memory"
            })
    void theEnginesPackagesUseOnlyWhatTheyMay(String row) {
        List<String> named = List.of(row.split(" "));
        String[] barred = Stream.of(
                        "format",
                        "filter",
                        "memory",
                        "log",
                        "store",
                        "wire",
                        "channel",
                        "bulk",
                        "connection",
                        "handshake",
                        "client",
                        "manager")
                .filter(name -> !named.contains(name))
                .map(name -> "io.tidegate.internal." + name + "..")
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("io.tidegate.internal." + named.get(0) + "..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(barred)
                .check(all);
    }

    @Test
    void channelsHaveNoThreadOrClockOfTheirOwn() {
        noClasses()
                .that()
                .resideInAnyPackage("io.tidegate.internal.channel..", "io.tidegate.internal.log")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java.lang.Thread|.*\\.loop\\.Loop")
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .check(all);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.(**)").should().beFreeOfCycles().check(all);
    }

    @Test
    void theRootPackageHoldsOnlyTheApi() {
        classes()
                .that()
                .resideInAPackage("io.tidegate")
                .and()
                .areTopLevelClasses()
                .and()
                .doNotHaveSimpleName("package-info")
                .should()
                .bePublic()
                .check(all);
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
    void nativeCallsAreInPackagesOfTheirOwn() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.tidegate.fabric.nativecalls", "io.tidegate.cli.nativecalls")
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
                .resideInAnyPackage(allowed("io.tidegate.cli..", "io.tidegate.spi", "jnr.ffi.."))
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
    void arraysUseThePublicApiAlone() {
        classes()
                .that()
                .resideInAPackage("io.tidegate.arrays")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(allowed())
                .check(all);
    }

    @Test
    void transportsUseThePublicApiAlone() {
        noClasses()
                .that()
                .resideInAnyPackage("io.tidegate.socket..", "io.tidegate.fabric..", "io.tidegate.datagram..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.tidegate.internal..", "io.tidegate.schedule..")
                .check(all);
    }
}
