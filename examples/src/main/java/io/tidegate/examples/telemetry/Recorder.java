package io.tidegate.examples.telemetry;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes every reading to {@code run/readings.csv}. If it falls behind, the service waits. */
public final class Recorder {
    private Recorder() {}

    public static void main(String[] args) throws IOException {
        Path folder = Files.createDirectories(Path.of("run"));
        try (var file = Files.newBufferedWriter(folder.resolve("readings.csv"));
                var cm = ConnectionManager.open()) {
            cm.subscribe("readings", Reading.class, AttrList.parse("overflow=block"))
                    .from(Contact.parse("run/service.contact"))
                    .onEvent((reading, info) -> {
                        Gaps.show(info);
                        file.write(reading.number() + "," + reading.celsius() + "\n");
                        if (info.endOfBatch()) {
                            file.flush();
                        }
                    })
                    .awaitEnd();
        }
    }
}
