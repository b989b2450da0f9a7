package io.tidegate.datagram;

import io.tidegate.datagram.protocol.Group;
import io.tidegate.datagram.protocol.GroupMember;
import io.tidegate.spi.SharedRuns;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The groups to which a manager's publications send: one for each publication and interface. Each has a key of its own. The loop owns it.
 */
final class MulticastGroups {
    private final DatagramCarrier carrier;
    private final Map<Origin, Sending> groups = new HashMap<>();

    /** What waits to be told until a group's monitor is free, as that comes after the write lock. */
    private final Queue<Runnable> reports = new ArrayDeque<>();

    private record Origin(Object publication, InetAddress own) {}

    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Sending(Group group, DatagramChannel channel, DatagramSender sender, byte[] key) {}

    MulticastGroups(DatagramCarrier carrier) {
        this.carrier = carrier;
    }

    static String nameOf(InetSocketAddress group) {
        return "the multicast group " + group.getAddress().getHostAddress() + ", port " + group.getPort();
    }

    /** Returns null, after a notice, if nothing can be sent to that group. */
    @Nullable
    SharedRuns join(Object publication, InetSocketAddress address, DatagramLink link, long serial, boolean lossless) {
        var origin = new Origin(publication, link.route.own());
        try {
            if (link.memberships() == JoinedGroups.LIMIT) {
                throw new IOException("a connection has " + JoinedGroups.LIMIT + " groups at most");
            }
            Sending sending = groups.containsKey(origin) ? groups.get(origin) : open(origin.own, address);
            groups.put(origin, sending);
            var member = new Member(origin, sending, address, link, serial, lossless);
            link.host.send(OwnFrames.JOIN, 0, new OwnFrames.Join(serial, sending.key, address).encode());
            carrier.lookAt(0, true);
            return member;
        } catch (IOException | IllegalArgumentException e) {
            link.host.fellBack("cannot send to " + nameOf(address) + " from " + origin.own.getHostAddress()
                    + (e.getMessage() == null ? "" : ": " + e.getMessage()));
            return null;
        }
    }

    /** Returns when to call again. */
    long tick(long now) {
        long due = Long.MAX_VALUE;
        for (Sending sending : groups.values()) {
            due = Math.min(due, sending.group.tick(now));
        }
        for (Runnable report = reports.poll(); report != null; report = reports.poll()) {
            report.run();
        }
        return due;
    }

    private Sending open(InetAddress own, InetSocketAddress address) throws IOException {
        DatagramChannel channel = Endpoints.bind(new InetSocketAddress(own, 0), false);
        try {
            channel.setOption(StandardSocketOptions.IP_MULTICAST_IF, Endpoints.interfaceOf(own))
                    .connect(address);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
        byte[] key = DatagramSetup.random(OwnFrames.KEY_BYTES);
        var sender = new DatagramSender(channel, new Sealer(key), Endpoints.LARGEST_DATAGRAM);
        return new Sending(new Group(sender, () -> carrier.lookAt(0, false)), channel, sender, key);
    }

    /** One channel's part in a group. */
    private final class Member implements SharedRuns {
        private final Origin origin;
        private final Sending sending;
        private final DatagramLink link;
        private final long serial;
        private final GroupMember member;

        Member(
                Origin origin,
                Sending sending,
                InetSocketAddress address,
                DatagramLink link,
                long serial,
                boolean lossless) {
            this.origin = origin;
            this.sending = sending;
            this.link = link;
            this.serial = serial;
            Runnable tell = () -> {
                link.host.fellBack("the subscriber hears nothing of " + nameOf(address) + sending.sender.lastError()
                        + ", so its events go by unicast");
                link.host.send(OwnFrames.UNHEARD, 0, OwnFrames.numbers(serial));
            };
            synchronized (link) {
                int body = link.route.sender().begin().remaining();
                member = sending.group.join(
                        OwnFrames.memberOf(serial),
                        lossless,
                        body,
                        link.route.peersBuffer(),
                        () -> reports.add(tell),
                        carrier.now());
                link.session.add(member);
            }
        }

        @Override
        public void commit(long header, long position, int length) {
            link.commit(header, member, position, length);
        }

        @Override
        public void close() {
            synchronized (link) {
                link.session.remove(member);
            }
            link.host.send(OwnFrames.LEAVE, 0, OwnFrames.numbers(serial));
            if (!sending.group.leave(member)) {
                groups.remove(origin);
                Endpoints.close(sending.channel);
            }
        }
    }
}
