package io.tidegate.tests.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.examples.pubsub.Publisher;
import io.tidegate.examples.pubsub.Subscriber;
import io.tidegate.examples.staging.Simulation;
import io.tidegate.examples.staging.Stager;
import io.tidegate.examples.transports.Dialler;
import io.tidegate.examples.transports.Listener;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExamplesTest {
    @TempDir
    Path folder;

    @Test
    void theSubscriberPrintsEveryReading() {
        try (Child subscriber = start(Subscriber.class);
                Child publisher = start(Publisher.class)) {
            publisher.awaitSuccess();
            assertThat(subscriber.awaitSuccess().out().lines())
                    .containsExactly(
                            "Temperature[sensor=t1, value=20.0]",
                            "Temperature[sensor=t1, value=20.5]",
                            "Temperature[sensor=t1, value=21.0]",
                            "Temperature[sensor=t1, value=21.5]",
                            "Temperature[sensor=t1, value=22.0]");
        }
    }

    @ParameterizedTest
    @CsvSource({"transport=socket, socket, fabric", "fabric.provider=cxi|local, fabric/local, fabric/cxi"})
    void theDiallerGetsTheTransportThatItsAttributesPick(String attributes, String chosen, String passedOver) {
        try (Child listener = start(Listener.class);
                Child dialler = start(Dialler.class, attributes)) {
            assertThat(dialler.awaitSuccess().out()).contains("using " + chosen, "not " + passedOver);
            assertThat(listener.awaitSuccess().out()).startsWith("hello over " + chosen);
        }
    }

    @Test
    void theStagerWritesEveryStepOfEveryRank() throws IOException {
        try (Child first = start(Simulation.class, "0");
                Child second = start(Simulation.class, "1");
                Child stager = start(Stager.class, "2")) {
            first.awaitSuccess();
            second.awaitSuccess();
            stager.awaitSuccess();
        }
        for (int rank = 0; rank < 2; rank++) {
            for (int step = 1; step <= 3; step++) {
                byte[] bytes = Files.readAllBytes(folder.resolve("run/rank" + rank + "-step" + step + ".bin"));
                double[] cells = new double[bytes.length / Double.BYTES];
                ByteBuffer.wrap(bytes)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .asDoubleBuffer()
                        .get(cells);
                assertThat(cells.length).isEqualTo(1024 * 1024);
                assertThat(Arrays.stream(cells).distinct()).containsExactly(100.0 * rank + step);
            }
        }
    }

    private Child start(Class<?> main, String... arguments) {
        return Child.java(main, arguments).in(folder).start();
    }
}
