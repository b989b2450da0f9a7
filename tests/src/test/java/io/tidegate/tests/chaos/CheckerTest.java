package io.tidegate.tests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.chaos.Plan.Trait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checker accepts a sound run, and catches each fault that is planted in it. */
class CheckerTest {
    /**
     * s1 takes the stream at least once, and is killed and replaced; s0 drops some events, and misses the last. The
     * publisher is killed and replaced too. A semicolon ends an entry, and a tilde stands for a space.
     */
    private static final String SOUND = """
            s1#0 SUBSCRIBING x delivery=at-least-once,queue=1 true; s1#0 SUBSCRIBED x;
            s0#0 SUBSCRIBING x overflow=drop-oldest,queue=1 true; s0#0 SUBSCRIBED x;
            p1#0 SENT x 1 a; p1#0 SENT x 2 b; p1#0 SENT x 3 c; p1#0 SENT x 4 d; p1#0 SENT x 5 e; p1#0 SENT x 6 f;
            s0#0 GOT x p1#0 1 a 0 false false; s0#0 GOT x p1#0 2 b 0 false false; s0#0 GOT x p1#0 5 e 2 false false;
            s1#0 GOT x p1#0 1 a 0 false false; s1#0 GOT x p1#0 2 b 0 false false;
            conductor FAULT KILL_SUBSCRIBER s1;
            s1#1 SUBSCRIBING x delivery=at-least-once,queue=1 true; s1#1 SUBSCRIBED x;
            s1#1 GOT x p1#0 2 b 0 true false; s1#1 GOT x p1#0 3 c 0 true false; s1#1 GOT x p1#0 4 d 0 false false;
            p1#0 CONFIRMED x 4;
            conductor FAULT KILL_PUBLISHER p1; s0#0 PUBLISHER_LOST x; s1#1 PUBLISHER_LOST x;
            p1#1 SENT x 1 g; p1#1 SENT x 2 h; p1#1 ENDED x 2;
            s0#0 GOT x p1#1 1 g 0 false true; s0#0 FAILURE x PeerLostException down,~1~of~its~events~were~missed;
            s1#1 GOT x p1#1 1 g 0 false true; s1#1 GOT x p1#1 2 h 0 false false;
            s0#0 FINISHED x; s1#1 FINISHED x;
            conductor USAGE descriptors 20 20 p0; conductor USAGE heap 9000000 9500000 p0;
            conductor USAGE send-memory 0 0 p0; conductor USAGE shared-files 0 0 host;
            """;

    /**
     * One publisher has a stream for each trait. f is filtered, at least once by s1 and lossily by s2, which comes late and
     * is shut down. d is deferred, and g goes to a group. r and v come back through graphs, of which v's drops events. Another
     * publisher is shut down, and gives up an event of t.
     */
    private static final String VARIED = """
            s1#0 SUBSCRIBING f delivery=at-least-once,queue=1 true [FILTERED]; s1#0 SUBSCRIBED f;
            p0#0 SENT f 1 a; s2#0 SUBSCRIBING f overflow=latest,queue=1 true [FILTERED]; s2#0 SUBSCRIBED f;
            p0#0 SENT f 2 b; p0#0 SENT f 3 c; p0#0 SENT f 4 d; p0#0 SENT f 5 e; p0#0 SENT f 6 f;
            s1#0 GOT f p0#0 1 a 0 false false; s1#0 GOT f p0#0 2 b 0 false false;
            s1#0 GOT f p0#0 4 d 0 false false; s1#0 GOT f p0#0 5 e 0 false false; p0#0 CONFIRMED f 6;
            s2#0 GOT f p0#0 1 a 0 false false; s2#0 GOT f p0#0 4 d 1 false false; s2#0 SHUT_DOWN TERM false;
            p0#0 ENDED f 6; s1#0 FINISHED f;
            s1#0 SUBSCRIBING d delivery=at-least-once,queue=1 true [DEFERRED]; p0#0 SENT d 1 a; p0#0 SENT d 2 b;
            s1#0 GOT d p0#0 1 a 0 false false; s1#0 GOT d p0#0 2 b 0 false false;
            s1#0 DONE d p0#0 2 b; s1#0 DONE d p0#0 1 a; p0#0 CONFIRMED d 1; p0#0 ENDED d 2; s1#0 FINISHED d;
            s0#0 SUBSCRIBING g delivery=at-least-once,queue=1 true [GROUPED];
            s1#0 SUBSCRIBING g delivery=at-least-once,queue=1 false [GROUPED];
            p0#0 SENT g 1 a; p0#0 SENT g 2 b; p0#0 SENT g 3 c; p0#0 ENDED g 3;
            s0#0 GOT g p0#0 1 a 0 false false; s0#0 GOT g p0#0 3 c 0 false false; s0#0 GOT g p0#0 2 b 0 true false;
            s1#0 GOT g p0#0 2 b 0 false false; s0#0 FINISHED g; s1#0 FINISHED g;
            p0#0 SUBSCRIBING r delivery=at-least-once,queue=1 true [RELAYED]; p0#0 SENT r 1 a; p0#0 SENT r 2 b;
            p0#0 GOT r p0#0 1 a 0 false false; p0#0 PUBLISHER_LOST relayed.r; p0#0 GOT r p0#0 1 a 0 false true;
            p0#0 GOT r p0#0 2 b 0 false false; p0#0 CONFIRMED r 2; p0#0 ENDED r 2; p0#0 FINISHED r;
            p0#0 SUBSCRIBING v overflow=drop-oldest,queue=1 true [RELAYED]; p0#0 SUBSCRIBED v;
            p0#0 SENT v 1 a; p0#0 SENT v 2 b; p0#0 SENT v 3 c; p0#0 CONFIRMED v 3; p0#0 ENDED v 3;
            p0#0 GOT v p0#0 1 a 0 false false; p0#0 GOT v p0#0 3 c 1 false false; p0#0 FINISHED v;
            s1#0 SUBSCRIBING t delivery=at-least-once,queue=1 true; p1#0 SENT t 1 a; p1#0 SENT t 2 b; p1#0 SENT t 3 c;
            s1#0 GOT t p1#0 1 a 0 false false; s1#0 GOT t p1#0 3 c 1 false false; s1#0 PUBLISHER_LOST t;
            p1#0 SHUT_DOWN TERM true; s1#0 FINISHED t;
            """;

    private static Checker check(String script) {
        List<String> lines = List.of(script.strip().split(";\\s*"));
        return new Checker(IntStream.range(0, lines.size())
                .mapToObj(time -> lines.get(time).replaceFirst(" ", " " + time + " "))
                .map(line -> Entry.parse(line.replace(' ', '\t').replace('~', ' ')))
                .toList());
    }

    @Test
    void aSoundRunPasses() {
        assertThat(check(SOUND).findings(Map.of("events checked", 11, "KILL_PUBLISHER", 1)))
                .isEmpty();
        assertThat(check(VARIED).findings(Map.of("events RELAYED", 5, "events retained", 1, "clean shutdowns", 1)))
                .isEmpty();
    }

    @ParameterizedTest(name = "{0}: {3}")
    @CsvSource(delimiter = '|', textBlock = """
            loss       | s0#0 GOT x p1#0 2 b 0 false false;  | ''                  | (missed 2) follows 1
            loss       | s0#0 GOT x p1#0 1 a 0 false false;  | ''                  | though event 1 was owed
            loss       | down,~1~of                          | down,~0~of          | missed the events from 2
            loss       | s0#0 GOT x p1#1 1 g 0 false true    | s0#0 GOT x p1#1 1 g 0 false false | publisher's restart
            loss       | s0#0 PUBLISHER_LOST x;              | ''                  | not told that it lost
            loss       | s0#0 FINISHED x;                    | ''                  | never came to the end
            loss       | s1#1 GOT x p1#0 3 c 0 true false;   | ''                  | follows event 2
            loss       | s1#0 GOT x p1#0 1 a 0 false false;  | ''                  | event 1 of x from p1#0 never
            loss       | CONFIRMED x 4                       | CONFIRMED x 5       | event 5 of x from p1#0 never
            loss       | s1#1 GOT x p1#1 2 h 0 false false;  | ''                  | event 2 of x from p1#1 never
            miscount   | 5 e 2                               | 5 e 3               | (missed 3) follows 2
            duplicate  | 5 e 2 false false;  | 5 e 2 false false; s0#0 GOT x p1#0 5 e 0 true false;  | follows 5
            duplicate  | 2 b 0 true                          | 2 b 0 false         | not flagged
            reordering | 5 e 2 false false;  | 5 e 2 false false; s0#0 GOT x p1#0 4 d 0 false false; | follows 5
            reordering | 3 c 0 true false;   | 4 d 0 true false; s1#1 GOT x p1#0 3 c 0 true false;   | after a later one
            reordering | s0#0 FINISHED x;    | s0#0 GOT x p1#0 6 f 0 false false; s0#0 FINISHED x;   | successor
            corruption | 5 e 2                               | 5 z 2               | event 5 of p1#0
            corruption | 5 e 2                               | 7 e 4               | event 7 of p1#0
            failure    | PeerLostException down              | HandlerException down | HandlerException
            failure    | down,~1                             | redial-timeout,~1   | redial-timeout
            leak       | descriptors 20 20                   | descriptors 20 21   | descriptors of p0
            leak       | 9500000                             | 19500000            | heap of p0
            leak       | send-memory 0 0                     | send-memory 0 1     | send-memory of p0
            leak       | shared-files 0 0                    | shared-files 0 1    | shared-files
            """)
    void aPlantedFaultIsCaught(String kind, String sound, String planted, String detail) {
        assertCaught(SOUND, kind, sound, planted, detail);
    }

    @ParameterizedTest(name = "{0}: {3}")
    @CsvSource(delimiter = '|', textBlock = """
            corruption | f p0#0 4 d 1                       | f p0#0 3 c 1       | does not pass the filter
            loss       | f p0#0 4 d 1                       | f p0#0 4 d 0       | (missed 0) follows 1
            miscount   | f p0#0 4 d 1                       | f p0#0 4 d 3       | (missed 3) follows 1
            loss       | s1#0 GOT f p0#0 4 d 0 false false; | ''                 | follows event 2
            loss       | s1#0 GOT f p0#0 5 e 0 false false; | ''                 | event 5 of f from p0#0 never
            loss       | s2#0 SHUT_DOWN TERM false;         | ''                 | never came to the end
            loss       | s1#0 DONE d p0#0 2 b;              | ''                 | event 2 of d from p0#0 never
            loss       | s1#0 DONE d p0#0 1 a; | p0#0 CONFIRMED d 1; s1#0 DONE d p0#0 1 a; | before it was handled
            corruption | DONE d p0#0 2 b                    | DONE d p0#0 2 z    | changed while it was deferred
            loss       | s0#0 GOT g p0#0 3 c 0 false false; | ''                 | event 3 of g from p0#0 never
            duplicate  | g p0#0 2 b 0 true                  | g p0#0 2 b 0 false | not flagged
            loss       | p0#0 GOT r p0#0 2 b   | p0#0 CONFIRMED r 2; p0#0 GOT r p0#0 2 b   | before it was handled
            loss       | t p1#0 3 c 1                       | t p1#0 3 c 0       | follows event 1
            loss       | TERM true                          | TERM false         | event 2 of t from p1#0 never
            loss       | v p0#0 3 c 1                       | v p0#0 3 c 0       | (missed 0) follows 1
            """)
    void aPlantedFaultOfAFilterReceiptGroupOrGraphIsCaught(String kind, String sound, String planted, String detail) {
        assertCaught(VARIED, kind, sound, planted, detail);
    }

    private static void assertCaught(String script, String kind, String sound, String planted, String detail) {
        assertThat(script).containsOnlyOnce(sound);

        assertThat(check(script.replace(sound, planted)).findings(Map.of()))
                .anySatisfy(
                        finding -> assertThat(finding).startsWith(kind + ":").contains(detail));
    }

    @Test
    void aRunInWhichTooLittleHappenedFails() {
        assertThat(check(SOUND).findings(Map.of("events checked", 12, "CUT", 1)))
                .hasSize(2)
                .allMatch(finding -> finding.startsWith("too little"));
    }

    @Test
    void aJournalIsReadUpToWhereItsWriterWasKilled(@TempDir Path folder) throws IOException {
        Entry whole = Entry.of("p0#0", 1, Entry.Kind.SENT, "x", 1, "two\nlines");
        Files.writeString(folder.resolve("p0#0.journal"), whole + "\np0#0\t2\tSE");

        assertThat(Journal.readAll(folder)).containsExactly(whole);
    }

    @Test
    void aSeedFixesThePlanAndEveryPlanHasEveryFaultPolicyAndTrait() {
        for (int seed = 0; seed < 100; seed++) {
            var plan = new Plan(seed);
            List<Plan.Round> rounds = plan.rounds(Duration.ZERO, true);

            assertThat(rounds)
                    .isEqualTo(new Plan(seed).rounds(Duration.ZERO, true))
                    .isNotEqualTo(new Plan(seed + 1).rounds(Duration.ZERO, true));
            assertThat(rounds.stream().flatMap(round -> round.faults().stream()).map(Plan.Fault::kind))
                    .contains(Plan.Kind.values());
            assertThat(plan.links().stream()
                            .flatMap(link ->
                                    Plan.streams(link.publisher()).stream().map(stream -> plan.terms(link, stream)))
                            .toList()
                            .toString())
                    .as("seed %d", seed)
                    .contains("at-least-once", "block", "drop-oldest", "latest", "disconnect");
            assertThat(plan.links().stream()
                            .flatMap(link -> plan.intakes(link).stream())
                            .filter(intake -> intake.terms().contains(Plan.AT_LEAST_ONCE))
                            .map(Plan.Intake::traits))
                    .contains(
                            Set.of(Trait.FILTERED),
                            Set.of(Trait.DEFERRED),
                            Set.of(Trait.GROUPED),
                            Set.of(Trait.BY_PATTERN));
        }
    }
}
