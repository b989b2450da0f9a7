package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs a copy of the launcher, with scripts in place of Maven and Java that record how they were called. */
class LauncherTest extends CommandFixture {
    private static final String RUN = "PATH=\"$PWD/bin:$PATH\" JAVA_HOME=\"$PWD\" ./link ";

    private Path project;
    private Path source;

    @BeforeEach
    void layOutAProject() throws IOException {
        project = folder.resolve("my project");
        source = Files.createDirectories(project.resolve("cm-core/src/main")).resolve("A.java");
        Files.createFile(source);
        Files.createFile(project.resolve("pom.xml"));
        Files.copy(ROOT.resolve("tidegate"), project.resolve("tidegate"), StandardCopyOption.COPY_ATTRIBUTES);
        Files.createSymbolicLink(folder.resolve("link"), Path.of("my project/tidegate"));
        Files.createDirectory(folder.resolve("bin"));
        script(
                "mvn",
                "echo noise; cat; echo built >> builds; sleep 1; mkdir -p cli/target; : > cli/target/tidegate.jar");
        script("java", "printf '[%s]' \"$PWD\" \"$@\"; cat");
    }

    @Test
    void aPipelineBuildsOnceAndKeepsItsInputArgumentsAndDirectory() throws IOException {
        Child both = shell("echo data | " + RUN + "'a  b' '*' | TIDEGATE_JAVA_OPTS='-Done -Dtwo' " + RUN + "c");

        assertThat(both.awaitSuccess().out())
                .startsWith("[" + folder.toRealPath() + "]")
                .contains("[-Done][-Dtwo][-jar]", "my project/cli/target/tidegate.jar][c]")
                .endsWith("[a  b][*]data\n")
                .doesNotContain("noise");
        assertThat(project.resolve("builds")).hasContent("built");
    }

    @Test
    void theUsersOptionsComeAfterTheLaunchersOwnAndSoOverrideThem() {
        Child sub = shell("TIDEGATE_JAVA_OPTS=-XX:CompileThresholdScaling=1 " + RUN + "sub");

        assertThat(sub.closeInput().awaitSuccess().out())
                .contains("[-XX:CompileThresholdScaling=5][-XX:CompileThresholdScaling=1][-jar]");
    }

    @Test
    void itBuildsAgainOnlyAfterASourceChanges() throws IOException {
        run().awaitSuccess();
        assertThat(run().awaitSuccess().err()).isEmpty();

        Files.setLastModifiedTime(source, FileTime.from(Instant.now()));
        run().awaitSuccess();
        assertThat(project.resolve("builds")).hasContent("built\nbuilt");
    }

    @Test
    void aFailedBuildShowsItsLogAndRunsNothing() throws IOException {
        script("mvn", "echo 'A.java:1: error'; exit 1");
        Child child = run();

        assertThat(child.awaitExit()).isEqualTo(1);
        assertThat(child.err()).contains("A.java:1: error", "the build failed");
        assertThat(child.out()).isEmpty();
    }

    @Test
    void theLockOfAKilledBuildIsTakenOver() {
        shell("mkdir 'my project/target' && ln -s \"$(uname -n):$$\" 'my project/target/launcher.lock'")
                .awaitSuccess();
        run().awaitSuccess();
        assertThat(project.resolve("builds")).hasContent("built");
    }

    @Test
    void inAnUnpackedArchiveItRunsTheJarWithTheSameOptionsAndBuildsNothing() {
        shell("mkdir -p 'my tools/bin' && cp link 'my tools/bin/tidegate' && ln -sf 'my tools/bin/tidegate' link")
                .awaitSuccess();
        assertFails(run(), 1, "cannot find", "my tools/tidegate.jar");

        Child sub = shell(": > 'my tools/tidegate.jar' && " + RUN + "sub");

        assertThat(sub.closeInput().awaitSuccess().out())
                .contains("[-XX:+DisplayVMOutputToStderr][-XX:CompileThresholdScaling=5]")
                .endsWith("my tools/tidegate.jar][sub]");
        assertThat(folder.resolve("my tools/bin/target")).doesNotExist();
    }

    @Test
    void aWrongJavaHomeIsNamed() {
        assertFails(shell("JAVA_HOME=/no/jdk ./link"), 1, "/no/jdk/bin/java", "JAVA_HOME");
    }

    private Child run() {
        return shell(RUN).closeInput();
    }

    private void script(String name, String body) throws IOException {
        write("bin/" + name, "#!/bin/sh\n" + body + "\n");
        assertThat(folder.resolve("bin/" + name).toFile().setExecutable(true)).isTrue();
    }
}
