package io.tidegate.examples.shop;

import io.tidegate.DynamicEvent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a line for each order and each invoice to run/ledger.txt. It knows a repeat by its sequence, and so writes each once. */
public final class Recorder {
    private Recorder() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path ledger = Files.createDirectories(Path.of("run")).resolve("ledger.txt");
        Map<String, Long> written = new HashMap<>();
        for (String line : Files.exists(ledger) ? Files.readAllLines(ledger) : List.<String>of()) {
            String[] words = line.split(" ", 3);
            written.put(words[0], Long.parseLong(words[1]));
        }
        Service.subscribe(Service.open("recorder"), "recorder", "*", DynamicEvent.class)
                .onEvent((event, info) -> {
                    String publisher = info.publisher().name();
                    if (info.sequence() > written.getOrDefault(publisher, 0L)) {
                        String line = publisher + " " + info.sequence() + " " + event.toJson() + "\n";
                        Files.writeString(
                                ledger,
                                line,
                                StandardOpenOption.CREATE,
                                StandardOpenOption.APPEND,
                                StandardOpenOption.DSYNC);
                        written.put(publisher, info.sequence());
                        System.out.print(line);
                    }
                });
        Service.stay();
    }
}
