package io.tidegate.tests.links;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RoughPathTest extends HostsFixture {
    private static final String UDP = "transport=udp";

    @Test
    void everythingArrivesInOrderThroughLossDelayAndJitter() {
        hosts.wire(2, 3);
        Stream.of(hosts.left, hosts.right)
                .forEach(host -> host.filter("meta l4proto udp numgen random mod 100 < 5 counter drop"));

        deliver(Stream.concat(Shape.mixed(1).stream(), Collections.nCopies(3000, Shape.SMALL).stream())
                .toList());

        assertThat(hosts.right.run("nft list ruleset")).containsPattern("counter packets [1-9]\\d");
    }

    @Test
    void aPathThatSilentlyDropsLargePacketsGetsSmallerOnes() {
        hosts.wire().right.filter("meta l4proto udp meta length > 1400 drop");

        deliver(Shape.mixed(1));
    }

    @Test
    void aFirewallAgainstDatagramsGivesWayToSocketsOrIsNamed() {
        hosts.wire().left.filter("meta l4proto udp drop");
        Remote subscriber = rig.remote(AttrList.empty(), hosts.right.entry()).subscribe("parcels");
        Contact contact = subscriber.listen(AttrList.parse("address=10.1.0.2:0"));

        publisher("transport=udp|socket").connect(contact, Route.SOCKET_TCP);
        assertThatThrownBy(() -> publisher(UDP).connect(contact, Route.UDP))
                .hasMessageContaining("check that no firewall");
    }

    private void deliver(List<Shape> shapes) {
        Remote publisher = publisher(UDP);
        Remote subscriber = subscriber(UDP, listen(publisher));
        assertDelivered(
                publisher.begin(Remote.Command.AWAIT_SUBSCRIBER, 1).submit(shapes), List.of(subscriber), shapes);
    }
}
