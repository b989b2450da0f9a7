package io.tidegate.tests.links;

import static io.tidegate.tests.support.Rig.patiently;

import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Shape;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@NeedsLibfabric
class RailsTest extends HostsFixture {
    private static final String SOCKET = "transport=socket";
    private static final String FABRIC = "transport=fabric, fabric.provider=tcp";
    private static final String WRITES = FABRIC + ", fabric.move=write";

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                SOCKET + "; drop", SOCKET + "; tcp flags & rst == 0 reject with tcp reset",
                FABRIC + "; drop", FABRIC + "; tcp flags & rst == 0 reject with tcp reset",
                WRITES + "; drop", "transport=udp; drop"
            })
    void aRailThatStallsOrFailsLosesNothingAndComesBack(String transport, String fault) {
        hosts.wire().wire();
        hosts.left.run(
                "for l in link1 link2; do tc qdisc add dev $l root tbf rate 100mbit burst 32kb latency 10ms; done");
        Remote publisher = publisher(transport);
        Remote subscriber =
                subscriber(transport + ", rails=2", publisher.listen(AttrList.parse("address=10.1.0.1:0|10.2.0.1:0")));
        publisher.begin(Remote.Command.AWAIT_SUBSCRIBER, 1);
        List<Shape> sent = new ArrayList<>();

        submitUntil(publisher, subscriber, sent, () -> hosts.left.sent(2) > 2 * Shape.MIB);
        hosts.left.filter("iifname link2 " + fault);
        submitUntil(publisher, subscriber, sent, () -> subscriber.fallbacks().contains("the rail to 10.2.0.1"));
        long before = hosts.left.sent(2);
        hosts.left.unfilter();
        submitUntil(publisher, subscriber, sent, () -> hosts.left.sent(2) > before + 4 * Shape.MIB);

        assertDelivered(publisher, List.of(subscriber), sent);
    }

    @Test
    void theLossOfTheFirstLinkIsRedialledOnTheSecond() {
        hosts.wire().wire();
        String settings = SOCKET + ", rails=2, delivery=at-least-once, peer-timeout=3s, redial-timeout=40s";
        Remote publisher = publisher(settings);
        publisher.listen(AttrList.parse("address=10.1.0.1:7000|10.2.0.1:7000"));
        Remote subscriber = subscriber(settings, Contact.parse("10.1.0.1:7000"));
        publisher.begin(Remote.Command.AWAIT_SUBSCRIBER, 1);
        List<Shape> sent = new ArrayList<>();
        submitUntil(publisher, subscriber, sent, () -> hosts.left.sent(2) > Shape.MIB);

        hosts.left.filter("iifname link1 drop");
        submitUntil(publisher, subscriber, sent, () -> true);

        assertDelivered(publisher, List.of(subscriber), sent);
    }

    private static void submitUntil(Remote publisher, Remote subscriber, List<Shape> sent, Callable<Boolean> done) {
        try {
            patiently().pollInSameThread().until(() -> {
                publisher.submit(List.of(Shape.LARGE)).awaitHandled().finish();
                sent.add(Shape.LARGE);
                return done.call();
            });
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("the subscriber's notices are " + subscriber.fallbacks(), e);
        }
    }
}
