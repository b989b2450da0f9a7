package io.tidegate.tests.links;

import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Contact;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Shape;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MulticastTest extends HostsFixture {
    private static final String UDP = "transport=udp";
    private static final String GROUP = UDP + ", multicast=239.1.2.3:7500";
    private static final List<Shape> SHAPES = Collections.nCopies(5000, Shape.array(1000));

    @BeforeEach
    void wire() {
        hosts.wire();
    }

    @Test
    void subscribersShareWhatThePublisherSends() {
        Remote publisher = publisher(GROUP);
        List<Remote> subscribers = subscribers(publisher, 4);

        assertDelivered(publisher.submit(SHAPES), subscribers, SHAPES);

        assertThat(hosts.left.sent(1))
                .as("bytes sent, of which unicast needs 20 MB")
                .isBetween(5_000_000L, 10_000_000L);
    }

    @Test
    void lossesAreRepairedAndLargeEventsKeepTheirPlace() {
        hosts.right.filter("meta l4proto udp numgen random mod 100 < 5 drop");
        Remote publisher = publisher(GROUP);
        List<Remote> subscribers = subscribers(publisher, 3);
        List<Shape> shapes = Stream.of(SHAPES.subList(0, 2000), Shape.mixed(2), SHAPES.subList(0, 2000))
                .flatMap(List::stream)
                .toList();

        assertDelivered(publisher.submit(shapes), subscribers, shapes);
    }

    @Test
    void aSubscriberThatHearsNothingFallsBackWithANoticeAtBothEnds() {
        hosts.right.filter("ip daddr 239.1.2.3 drop");
        Remote publisher = publisher(GROUP);
        List<Remote> subscribers = subscribers(publisher, 1);

        publisher.submit(SHAPES);

        patiently().until(() -> publisher.fallbacks().contains("hears nothing of the multicast group 239.1.2.3"));
        patiently().until(() -> subscribers.get(0).fallbacks().contains("nothing is heard of the multicast group"));
        assertDelivered(publisher, subscribers, SHAPES);
    }

    @Test
    void twoPublicationsOnOneGroupDoNotMix() {
        Remote first = publisher(GROUP);
        Remote second = publisher(GROUP);
        List<Remote> ofFirst = subscribers(first, 2);
        List<Remote> ofSecond = subscribers(second, 2);
        List<Shape> others = Collections.nCopies(5000, Shape.array(999));

        first.submit(SHAPES);
        second.submit(others);

        assertDelivered(first, ofFirst, SHAPES);
        assertDelivered(second, ofSecond, others);
    }

    private List<Remote> subscribers(Remote publisher, int count) {
        Contact contact = listen(publisher);
        List<Remote> subscribers =
                Stream.generate(() -> subscriber(UDP, contact)).limit(count).toList();
        publisher.begin(Remote.Command.AWAIT_SUBSCRIBER, count).finish();
        return subscribers;
    }
}
