package io.tidegate.tests.examples;

import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.DynamicEvent;
import io.tidegate.LogReader;
import io.tidegate.examples.shop.Billing;
import io.tidegate.examples.shop.Board;
import io.tidegate.examples.shop.Recorder;
import io.tidegate.examples.shop.Till;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Five services, started in any order, and each restarted by SIGTERM and by SIGKILL while it works. */
@Tag("long")
class ShopTest {
    private static final List<String> SERVICES = List.of("east", "west", "billing", "recorder", "board");

    @TempDir
    Path folder;

    private final Map<String, Child> running = new HashMap<>();
    private final Map<String, Long> confirmed = new HashMap<>();

    @AfterEach
    void stopServices() {
        running.values().forEach(Child::close);
    }

    @Test
    void theRecorderEndsWithEveryStoredEventInOrder() throws IOException {
        shop(0);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void soItDoesInOtherOrders(int seed) throws IOException {
        shop(seed);
    }

    private void shop(int seed) throws IOException {
        var random = new Random(seed);
        List<String> order = new ArrayList<>(SERVICES);
        Collections.shuffle(order, random);
        order.forEach(service -> start(service, Long.MAX_VALUE));
        for (String signal : List.of("KILL", "TERM")) {
            Collections.shuffle(order, random);
            for (String service : order) {
                running.get(service).awaitOut(" ");
                stop(service, signal);
                start(service, Long.MAX_VALUE);
            }
        }
        for (String till : List.of("east", "west")) {
            running.get(till).awaitOut(" ");
            stop(till, "KILL");
            long last = confirmed.merge(till, 5L, Long::sum);
            start(till, last).awaitOut("all " + last + " orders are stored");
        }

        for (String till : List.of("east", "west")) {
            long last = confirmed.get(till);
            running.get("board").awaitOut(till + " is at order " + last);
            patiently()
                    .until(() -> ledgerOf(till).size() == last
                            && ledgerOf("billing").stream()
                                    .anyMatch(line -> line.contains(till + "\",\"order\":" + last + ",")));
        }
        try (ConnectionManager manager = ConnectionManager.open()) {
            for (String publisher : List.of("east", "west", "billing")) {
                patiently().untilAsserted(() -> assertThat(ledgerOf(publisher)).isEqualTo(logOf(manager, publisher)));
            }
        }
        for (String till : List.of("east", "west")) {
            assertThat(ledgerOf("billing").stream()
                            .map(line -> DynamicEvent.fromJson(line.split(" ", 3)[2]))
                            .filter(invoice -> till.equals(invoice.get("till")))
                            .map(invoice -> invoice.get("order"))
                            .distinct())
                    .containsExactlyElementsOf(LongStream.rangeClosed(1, confirmed.get(till))
                            .boxed()
                            .toList());
        }
    }

    private Child start(String service, long orders) {
        Child.Builder command = switch (service) {
            case "billing" -> Child.java(Billing.class);
            case "recorder" -> Child.java(Recorder.class);
            case "board" -> Child.java(Board.class);
            default -> Child.java(Till.class, service, Long.toString(orders));
        };
        running.put(service, command.in(folder).start());
        return running.get(service);
    }

    private void stop(String service, String signal) {
        Child child = running.get(service).signal(signal);
        child.awaitExit();
        child.out()
                .lines()
                .filter(line -> line.startsWith("stored "))
                .forEach(line -> confirmed.put(service, Long.valueOf(line.substring("stored ".length()))));
        child.close();
    }

    private List<String> ledgerOf(String publisher) throws IOException {
        return Files.readAllLines(folder.resolve("run/ledger.txt")).stream()
                .filter(line -> line.startsWith(publisher + " "))
                .toList();
    }

    private List<String> logOf(ConnectionManager manager, String publisher) {
        List<String> lines = new ArrayList<>();
        try (LogReader<DynamicEvent> log =
                manager.readLog(folder.resolve("run/logs/" + publisher), DynamicEvent.class)) {
            for (DynamicEvent event = log.next(); event != null; event = log.next()) {
                lines.add(publisher + " " + log.sequence() + " " + event.toJson());
            }
        }
        return lines;
    }
}
