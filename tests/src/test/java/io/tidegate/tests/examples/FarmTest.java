package io.tidegate.tests.examples;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidegate.examples.farm.Source;
import io.tidegate.examples.farm.Worker;
import io.tidegate.tests.support.Child;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("long")
class FarmTest {
    private static final int FRAMES = 20;

    @TempDir
    Path folder;

    private final List<Child> workers = new ArrayList<>();
    private Child source;

    record Handled(int number, String checksum, boolean repeat) {}

    @AfterEach
    void stopChildren() {
        workers.forEach(Child::close);
        if (source != null) {
            source.close();
        }
    }

    @Test
    void everyFrameIsHandledAndRepeatsAreFlaggedThoughAWorkerIsKilled() {
        farm(1);
    }

    @ParameterizedTest(name = "{0} workers start before the source")
    @ValueSource(ints = {0, 3})
    void theOrderOfStartingDoesNotMatter(int early) {
        farm(early);
    }

    private void farm(int early) {
        startWorkers(early).forEach(worker -> worker.awaitOut("looking for the source"));
        source = Child.java(Source.class).in(folder).start();
        await().atMost(Child.PATIENCE).until(() -> Files.exists(folder.resolve("run/source.contact")));
        startWorkers(3 - early);
        feed(1, 6);
        awaitHandled(6);

        // Stopped first, so that it is sure to die with a frame in hand. It may hoard no more than two.
        Child victim = workers.get(0).signal("STOP");
        feed(7, 12);
        awaitHandled(10);
        victim.kill();
        Child replacement = startWorkers(1).get(0);
        replacement.awaitOut("joined the group");
        feed(13, FRAMES);
        source.closeInput();

        assertThat(source.awaitSuccess().out()).isEqualTo("all " + FRAMES + " frames are handled\n");
        workers.subList(1, 4).forEach(Child::awaitSuccess);
        assertThat(workers).allSatisfy(worker -> assertThat(handledBy(worker)).isNotEmpty());
        List<Handled> all = handled();
        assertThat(all)
                .extracting(Handled::number)
                .hasSameElementsAs(IntStream.rangeClosed(1, FRAMES).boxed().toList());
        assertThat(all).allSatisfy(frame -> assertThat(frame.checksum()).isEqualTo(checksum(frame.number())));
        assertThat(all).filteredOn(Handled::repeat).hasSizeBetween(1, 2);
        assertThat(all)
                .filteredOn(frame -> !frame.repeat())
                .extracting(Handled::number)
                .doesNotHaveDuplicates();
    }

    private List<Child> startWorkers(int count) {
        for (int i = 0; i < count; i++) {
            workers.add(Child.java(Worker.class).in(folder).start());
        }
        return List.copyOf(workers.subList(workers.size() - count, workers.size()));
    }

    private void feed(int first, int last) {
        IntStream.rangeClosed(first, last).forEach(number -> source.write(pixels(number)));
    }

    private void awaitHandled(int count) {
        await().atMost(Child.PATIENCE)
                .untilAsserted(
                        () -> assertThat(handled()).as("%s%s", source, workers).hasSizeGreaterThanOrEqualTo(count));
    }

    private List<Handled> handled() {
        return workers.stream().flatMap(worker -> handledBy(worker).stream()).toList();
    }

    private static List<Handled> handledBy(Child worker) {
        String out = worker.out();
        return out.substring(0, out.lastIndexOf('\n') + 1)
                .lines()
                .filter(line -> line.startsWith("frame "))
                .map(line -> line.split(" "))
                .map(words -> new Handled(Integer.parseInt(words[1]), words[2], words.length > 3))
                .toList();
    }

    private static String pixels(int number) {
        return Integer.toString(10_000_000 + number).repeat(1 << 20);
    }

    private static String checksum(int number) {
        var checksum = new CRC32C();
        checksum.update(pixels(number).getBytes(US_ASCII));
        return Long.toHexString(checksum.getValue());
    }
}
