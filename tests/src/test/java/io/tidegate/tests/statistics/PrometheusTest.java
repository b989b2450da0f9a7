package io.tidegate.tests.statistics;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.tidegate.Block;
import io.tidegate.HandlerException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.micrometer.TidegateMetrics;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.util.Collections;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PrometheusTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    record Image(Block pixels) {}

    /** Returns a sample of the scrape, or NaN. */
    private double scraped(String series) {
        return registry.scrape()
                .lines()
                .filter(line -> line.startsWith(series + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
                .findAny()
                .orElse(Double.NaN);
    }

    @Test
    void aScrapeHasEachStreamAndSubscriberAsTheyComeAndGo() {
        Rig.Pair pair = rig.pair("", "name=viewer, pull.period=20ms, pull.windows=0ms..10ms");
        var sender = new TidegateMetrics(pair.sender(), Tags.of("end", "a"));
        sender.bindTo(registry);
        new TidegateMetrics(pair.receiver(), Tags.of("end", "b")).bindTo(registry);
        var gate = new Semaphore(2);
        Subscription<Image> viewer = pair.receiver()
                .subscribe("images", Image.class)
                .onEvent((image, info) -> {
                    gate.tryAcquire(PATIENCE.toSeconds(), TimeUnit.SECONDS);
                    if (info.sequence() == 2) {
                        throw new IOException("planned");
                    }
                });
        Publication<Image> images = pair.publish("images", Image.class);
        try (Block pixels = pair.sender().allocate(1 << 20)) {
            images.submitAll(Collections.nCopies(5, new Image(pixels)));
        }
        String subscriber = "{end=\"a\",stream=\"images\",subscriber=\"viewer\"}";
        String subscription = "{end=\"b\",stream=\"images\",subscriber=\"\"}";

        patiently().untilAsserted(() -> {
            assertThat(scraped("tidegate_publication_submitted_total{end=\"a\",stream=\"images\"}"))
                    .as(registry.scrape())
                    .isEqualTo(5);
            assertThat(scraped("tidegate_subscriber_delivered_total" + subscriber))
                    .isEqualTo(2);
            assertThat(scraped("tidegate_subscriber_lag" + subscriber)).isEqualTo(3);
            assertThat(scraped("tidegate_subscriber_failed_total" + subscriber)).isEqualTo(1);
            assertThat(scraped("tidegate_subscriber_dropped_total" + subscriber))
                    .isZero();
            assertThat(scraped("tidegate_subscription_handler_seconds_total" + subscription))
                    .isPositive();
            assertThat(scraped("tidegate_pulls_bytes_total{end=\"b\"}")).isEqualTo(5 << 20);
            assertThat(scraped("tidegate_pulls_busy_seconds_total{end=\"b\"}")).isPositive();
            assertThat(scraped("tidegate_pulls_window_seconds_total{end=\"b\"}"))
                    .isPositive();
        });
        gate.release(3);
        assertThatThrownBy(() -> images.awaitHandled(5, PATIENCE)).isInstanceOf(HandlerException.class);
        patiently().until(() -> scraped("tidegate_subscriber_lag" + subscriber) == 0);
        viewer.close();
        patiently().until(() -> !registry.scrape().contains("subscriber=\""));
        sender.close();
        assertThat(registry.scrape()).doesNotContain("end=\"a\"").contains("end=\"b\"");
    }
}
