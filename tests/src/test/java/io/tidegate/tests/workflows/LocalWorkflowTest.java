package io.tidegate.tests.workflows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocalWorkflowTest extends WorkflowFixture {
    @Override
    Child run(String file) {
        return tidegate("run " + file + " --launcher local");
    }

    @Test
    void theOverlayExampleRunsWithNoOtherArgument() {
        checkOverlay();
    }

    @Test
    void argumentsArriveAsWrittenAndOutputIsLabelled() throws IOException {
        checkArgumentsAndOutput();
    }

    @Test
    void aRanksFailureEndsTheWorkflowWithItsCause() throws IOException {
        checkFailingRank();
    }

    /** One process ignores SIGTERM, and one has left its parent and its session. */
    @Tag("long")
    @ParameterizedTest
    @CsvSource({"INT, 130", "TERM, 143", "KILL, 137"})
    void nothingOutlivesASignal(String signal, int status) throws IOException {
        write("flow.yaml", """
                processes:
                  stubborn: {command: [sh, -c, 'trap "" TERM; echo pid $$; exec sleep 600'], restarts: 5}
                  parent: {command: [sh, -c, 'setsid -f sh -c "echo pid \\$\\$; exec sleep 600"; exec sleep 600']}
                """);
        Child run = shell("exec env --default-signal=INT tidegate run flow.yaml --launcher local");
        List<Path> processes = Stream.of(run.awaitOut("pid "), run.awaitOut("pid "))
                .map(line -> Path.of("/proc", line.replaceAll(".* ", ""), "cwd"))
                .toList();
        assertThat(processes).allMatch(Files::exists);

        assertThat(run.signal(signal).awaitExit()).isEqualTo(status);
        Runnable check = () -> {
            assertThat(processes).noneMatch(Files::exists);
            assertThat(folder.toFile().list()).containsExactly("flow.yaml");
        };
        if (signal.equals("KILL")) {
            await().atMost(Child.PATIENCE).untilAsserted(check::run);
        } else {
            check.run();
        }
        assertThat(run.err()).doesNotContain("restart");
    }

    @Tag("long")
    @Test
    void theStencilExampleGivesWhatOneRankDoes() throws IOException {
        succeed(run(ROOT + "/examples/workflows/stencil.yaml"));
        assertStencilResults();
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void stonesThatAreRestartedLoseNothing(int workers) throws IOException {
        checkRestarts(workers);
    }

    /** The rank dies once, and its successor is held back until the other has done all the work. */
    @Tag("long")
    @Test
    void aRankThatRestartsAfterItsPublishersHaveFinishedEndsToo() throws IOException {
        write("in.jsonl", events(50));
        write("Late.java", """
                import io.tidegate.DynamicEvent;
                import java.io.File;
                class Late implements io.tidegate.stone.Operator<DynamicEvent, DynamicEvent> {
                    final boolean fragile = System.getenv("TIDEGATE_RANK").equals("1");
                    Late() throws Exception {
                        if (fragile && new File("died").exists()) {
                            new File("back").createNewFile();
                            await("sent");
                        }
                    }
                    public DynamicEvent apply(DynamicEvent event) throws Exception {
                        if (fragile && new File("died").createNewFile()) {
                            Runtime.getRuntime().halt(9);
                        }
                        await("back");
                        return event;
                    }
                    static void await(String file) throws Exception {
                        for (int i = 0; i < 6000 && !new File(file).exists(); i++) { Thread.sleep(10); }
                    }
                }
                """);
        Child run = succeed(runText("""
                sources: Late.java
                processes:
                  source:
                    command: [sh, -c, 'tidegate pub in in.jsonl --contact-file $(contacts:in)source.contact --wait-for 2 && touch sent']
                    publishes: in
                  work: {stones: {from: in, class: Late, to: out}, count: 2, restarts: 1}
                  sink: {stones: {from: out}, output: out.jsonl}
                """));

        assertThat(run.err()).contains("restart 1 of 1: work.1");
        assertThat(Files.readAllLines(folder.resolve("out.jsonl")))
                .hasSameElementsAs(events(50).lines().toList());
    }

    @Tag("long")
    @Test
    void aCommandThatIsRestartedResumesItsPlace() throws IOException {
        write("in.jsonl", events(100));
        succeed(runText("""
                processes:
                  source: {command: [tidegate, pub, in, in.jsonl], publishes: in}
                  sink:
                    command: [sh, -c, 'test -e died && exec tidegate sub in --from $(contacts:in); tidegate sub in --from $(contacts:in) --count 40; touch died; exit 1']
                    subscribes: in
                    restarts: 1
                    output: out.jsonl
                """));

        assertThat(folder.resolve("out.jsonl")).hasContent(events(100));
    }

    @Tag("long")
    @Test
    void stonesChainWithinAProcessAndStreamsMerge() throws IOException {
        write("in.jsonl", events(4));
        Child run = succeed(runText("""
                processes:
                  a: {command: [tidegate, pub, in, in.jsonl], publishes: in}
                  b: {command: [tidegate, pub, in, in.jsonl], publishes: in}
                  chain:
                    stones:
                      - {from: in, where: n == 1, select: {low: n}, to: low}
                      - {from: in, where: n == 4, select: {high: n}, to: high}
                      - {from: [low, high], to: both}
                  sink: {command: [tidegate, sub, both], subscribes: both}
                  service: {command: [sleep, 600], background: true}
                """));

        assertThat(run.out().lines().sorted())
                .containsExactly(
                        "[sink] {\"high\":4}", "[sink] {\"high\":4}", "[sink] {\"low\":1}", "[sink] {\"low\":1}");
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = """
            {"n":1}|{"n": => select: n => source failed with exit status 2: in.jsonl
            {"n":1}|{"n":2} => select: m => there is no field 'm' to select
            {"n":1}|{"n":2} => where: m > 0 => no event passed the 'where' of work
            {"n":1}|{"n":0} => class: Divide => by zero, at Divide.apply(Divide.java:3)
            """)
    void theVerdictIsTheCauseAndNotWhatFollowedFromIt(String input, String work, String cause) throws IOException {
        write("in.jsonl", input.replace('|', '\n') + "\n");
        write("Divide.java", """
                class Divide implements io.tidegate.stone.Operator<Divide.N, Divide.N> {
                    record N(long n) {}
                    public N apply(N event) { return new N(1 / event.n()); }
                }
                """);
        Child run = runText("""
                sources: Divide.java
                processes:
                  sink: {command: [tidegate, sub, out], subscribes: out}
                  work: {stones: {from: in, %s, to: out}}
                  source: {command: [tidegate, pub, in, in.jsonl], publishes: in}
                """.formatted(work));

        assertThat(verdict(run))
                .as("%s", run)
                .contains(cause)
                .matches("tidegate: " + (cause.startsWith("source") ? "source" : "work") + " failed .*");
    }

    @Tag("long")
    @ParameterizedTest
    @ValueSource(strings = {"throw new java.io.IOException(\"full\");", "Runtime.getRuntime().halt(9);"})
    void aRestartDoesNotHideAFailureAfterTheEnd(String failure) throws IOException {
        write("in.jsonl", events(2));
        write("Keep.java", """
                class Keep implements io.tidegate.Handler<io.tidegate.DynamicEvent>, AutoCloseable {
                    boolean any;
                    public void handle(io.tidegate.DynamicEvent event) { any = true; }
                    public void close() throws Exception {
                        for (int i = 0; i < 6000 && !new java.io.File("sent").exists(); i++) { Thread.sleep(10); }
                        if (any) { %s }
                    }
                }
                """.formatted(failure));
        Child run = runText("""
                sources: Keep.java
                processes:
                  source: {command: [sh, -c, 'tidegate pub in in.jsonl --contact-file $(contacts:in)source.contact && exec touch sent'], publishes: in}
                  sink: {stones: {from: in, class: Keep}, restarts: 1}
                """);

        assertThat(verdict(run)).startsWith("tidegate: sink failed with exit status ");
    }

    @Tag("long")
    @Test
    void aProgramThatDoesNotWaitForItsSubscribersLosesNothing() throws IOException {
        write("Hasty.java", """
                class Hasty {
                    record N(long n) {}
                    public static void main(String[] args) {
                        try (var cm = io.tidegate.ConnectionManager.open()) {
                            var out = cm.publish("in", N.class);
                            cm.listen();
                            for (int n = 1; n <= 100; n++) { out.submit(new N(n)); }
                            out.end();
                        }
                    }
                }
                """);
        succeed(runText("""
                sources: Hasty.java
                processes:
                  source: {command: [java, Hasty], publishes: in}
                  sink: {command: [sh, -c, 'tidegate --version >&2; tidegate sub in --from $(contacts:in)'], subscribes: in, output: out.jsonl}
                """));

        assertThat(folder.resolve("out.jsonl")).hasContent(events(100));
    }

    @Tag("long")
    @Test
    void aSubscriberThatNeverComesIsAFailure() throws IOException {
        write("in.jsonl", events(2));
        Child run = runText("""
                processes:
                  source: {command: [tidegate, pub, in, in.jsonl], publishes: in, attrs: connect-timeout=1s}
                  sink: {command: ['true'], subscribes: in}
                """);

        assertThat(verdict(run)).startsWith("tidegate: source failed").contains("subscriber");
    }

    @Tag("long")
    @Test
    void aLogOfTheUsersDoesNotBringBackEarlierRuns() throws IOException {
        for (String event : List.of("{\"n\":1}\n", "{\"n\":2}\n")) {
            write("in.jsonl", event);
            Child run = succeed(runText("""
                    processes:
                      source: {command: [tidegate, pub, in, in.jsonl], publishes: in, attrs: log=kept}
                      sink: {stones: {from: in}}
                    """));

            assertThat(run.out()).isEqualTo("[sink] " + event);
        }
    }

    @Tag("long")
    @Test
    void theGuidesFirstWorkflowPrintsWhatTheGuideShows() throws IOException {
        Matcher guide = Pattern.compile("(?s)```yaml\n(.*?)```.*?```\n(.*?)```")
                .matcher(Files.readString(ROOT.resolve("docs/guides/run-on-a-cluster.md")));
        assertThat(guide.find()).isTrue();

        assertThat(succeed(runText(guide.group(1).replace("examples/", ROOT + "/examples/")))
                        .out())
                .isEqualTo(guide.group(2));
    }

    @Test
    void theDrawingKeepsTheUsersTextAsText() throws IOException {
        write("flow.yaml", """
                processes:
                  a: {command: [a], publishes: a, count: 2}
                  b: {stones: {from: a, where: 'x == "\\N" && y'}}
                """);

        assertThat(tidegate("run flow.yaml --dot").awaitSuccess().out())
                .contains(
                        "\"a\" -> \"stream a\";",
                        "\"stream a\" -> \"b\";",
                        "label=\"a × 2\"",
                        "label=\"b\\nwhere x == \\\"\\\\N\\\" &amp;&amp; y\"");
    }
}
