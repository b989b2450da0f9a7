package io.tidegate.datagram;

import io.tidegate.datagram.protocol.GroupCache;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.DatagramChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The groups that a link's peer has asked this end to listen to. The loop owns it. */
final class JoinedGroups {
    /** Each has a socket and a cache. */
    static final int LIMIT = 64;

    private static final int MOST_READS = 4096;

    private final DatagramLink link;
    private final DatagramCarrier carrier;
    private final Map<Long, Joined> bySerial = new HashMap<>();
    private String obstacle = "";

    private record Joined(
            InetSocketAddress group, DatagramReceiver receiver, GroupCache cache, Runnable stopWatching) {}

    JoinedGroups(DatagramLink link, DatagramCarrier carrier) {
        this.link = link;
        this.carrier = carrier;
    }

    void join(OwnFrames.Join join) {
        leave(join.serial());
        try {
            if (bySerial.size() == LIMIT) {
                throw new IOException("a connection listens to " + LIMIT + " groups at most");
            }
            var cache = new GroupCache(OwnFrames.memberOf(join.serial()));
            DatagramChannel channel = listen(join.group());
            var sealer = new Sealer(join.key());
            var receiver = new DatagramReceiver(
                    channel, sealer, link.route.receiver().body.capacity());
            bySerial.put(
                    join.serial(),
                    new Joined(join.group(), receiver, cache, link.host.watch(channel, this::drainOrFail)));
            synchronized (link) {
                link.session.add(cache);
            }
        } catch (IOException | IllegalArgumentException | OutOfMemoryError e) {
            obstacle = "this end cannot join " + MulticastGroups.nameOf(join.group()) + ": " + e.getMessage();
        }
    }

    void leave(long serial) {
        Joined joined = bySerial.remove(serial);
        if (joined != null) {
            synchronized (link) {
                link.session.remove(joined.cache);
            }
            joined.stopWatching.run();
            Endpoints.close(joined.receiver.channel);
        }
    }

    void unheard(long serial) {
        Joined joined = bySerial.get(serial);
        link.host.fellBack((joined == null ? obstacle : "nothing is heard of " + MulticastGroups.nameOf(joined.group))
                + ", so its events come by unicast");
    }

    /** Reads all that the groups have brought, and returns whether that was anything. */
    boolean drain() throws IOException {
        boolean heard = false;
        for (Joined joined : bySerial.isEmpty() ? List.<Joined>of() : bySerial.values()) {
            long number = joined.receiver.next();
            for (int reads = 0;
                    number != DatagramReceiver.EMPTY;
                    number = ++reads < MOST_READS ? joined.receiver.next() : DatagramReceiver.EMPTY) {
                heard = true;
                if (number >= 0) {
                    keep(joined);
                }
            }
        }
        return heard;
    }

    void close() {
        List.copyOf(bySerial.keySet()).forEach(this::leave);
    }

    private void keep(Joined joined) throws IOException {
        synchronized (link) {
            if (joined.cache.receive(joined.receiver.body)) {
                link.session.report(joined.cache, carrier.now());
            }
        }
    }

    private boolean drainOrFail() {
        try {
            boolean heard = drain();
            link.transmit();
            return heard;
        } catch (IOException e) {
            link.host.fail(String.valueOf(e.getMessage()));
            return false;
        }
    }

    /** Bound to the group's address, a socket gets no other group on that port. IPv6 would need a scope for that. */
    private DatagramChannel listen(InetSocketAddress group) throws IOException {
        InetAddress bound =
                group.getAddress() instanceof Inet4Address ? group.getAddress() : InetAddress.getByName("::");
        DatagramChannel channel = Endpoints.bind(new InetSocketAddress(bound, group.getPort()), true);
        try {
            channel.join(group.getAddress(), Endpoints.interfaceOf(link.route.own()));
            return channel;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
    }
}
