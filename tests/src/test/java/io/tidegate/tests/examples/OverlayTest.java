package io.tidegate.tests.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.examples.overlay.Aggregate;
import io.tidegate.examples.overlay.FanOut;
import io.tidegate.examples.overlay.Filter;
import io.tidegate.tests.support.Child;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OverlayTest {
    @Test
    void threeProcessesFilterAggregateAndFanOut(@TempDir Path folder) {
        try (Child fanOut = Child.java(FanOut.class).in(folder).start();
                Child aggregate = Child.java(Aggregate.class).in(folder).start();
                Child filter = Child.java(Filter.class).in(folder).start()) {
            filter.awaitSuccess();
            aggregate.awaitSuccess();
            assertThat(fanOut.awaitSuccess().out().lines())
                    .containsExactly(
                            "Summary[readings=100, mean=14.0375]",
                            "Summary[readings=100, mean=42.6075]",
                            "Summary[readings=100, mean=71.1775]",
                            "Summary[readings=50, mean=92.605]",
                            "too hot: 93");
        }
        assertThat(folder.resolve("run/fan-out.dot")).content().contains("[label=\"alarm\"]");
    }
}
