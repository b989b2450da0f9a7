package io.tidegate.internal.connection;

import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.bulk.Stripes;
import io.tidegate.internal.handshake.HandshakeKeys;
import io.tidegate.internal.handshake.Opened;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.wire.Messages;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Agrees on a connection's further links, dials them, and keeps them up. Each is a connection of its own that no stream uses, and lends its
 * link to the first one's {@link Stripes}. It belongs to the loop.
 */
final class Rails {
    private static final Key<Long> TOKEN =
            Key.integer("token", 1, Long.MAX_VALUE).withDefault(1L);
    private static final Key<Long> NUMBER =
            Key.integer("number", 1, Long.MAX_VALUE).withDefault(1L);
    private static final Key<List<String>> ADDRESS = Key.text("address").list();
    private static final long LOOK_NANOS = 500_000_000;
    /** A peer that leaves ends all its links, in any order, and that is no failure of a rail. */
    private static final long GRACE_NANOS = 250_000_000;

    private final Loop loop;
    private final Connections owner;
    private final PeerConnection connection;
    private final Opened opened;
    private final Stripes stripes;
    private final Map<PeerConnection, Stripes.Rail> up = new HashMap<>();
    /** The address of each rail that this end dials, by the rail's number. */
    private final Map<Long, String> addresses = new HashMap<>();

    /** The listener's further addresses, which take turns with those that fail. */
    private final Deque<String> spare = new ArrayDeque<>();

    private final Set<String> reached = new LinkedHashSet<>();
    private final Set<String> failing = new HashSet<>();
    private final Map<String, CompletableFuture<Opened>> dials = new HashMap<>();
    /** Set if this connection is itself a rail. */
    private @Nullable Rails main;

    private long token;
    private long lastNumber;

    Rails(Loop loop, Connections owner, PeerConnection connection, Opened opened, Stripes stripes) {
        this.loop = loop;
        this.owner = owner;
        this.connection = connection;
        this.opened = opened;
        this.stripes = stripes;
    }

    void start() {
        int count = ownCount().orElse(1);
        if (count > 1 && opened.dialler()) {
            stripes.expect(count);
            connection.writer().send(0, new Messages.Rails(count, 0, List.of()));
        } else if (count > 1) {
            offer(count);
        }
    }

    /** Where both ends set a count, the smaller holds. */
    void take(Messages.Rails peers) {
        int count = Math.min(peers.count(), ownCount().orElse(HandshakeKeys.MOST_RAILS));
        if (token != 0) {
            return;
        } else if (!opened.dialler()) {
            offer(count);
            return;
        }
        token = peers.token();
        peers.addresses().stream()
                .filter(address -> !address.equals(opened.wire().peerAddress()))
                .forEach(spare::add);
        List<String> others = Stream.generate(spare::remove)
                .limit(Math.min(spare.size(), count - 1L))
                .toList();
        stripes.expect(others.size() + 1);
        others.forEach(this::dial);
        if (others.isEmpty() && count > 1) {
            connection.fellBack("there is one rail and not " + count
                    + ", as the listener has no other address; give it a list, as in address=a|b");
        }
    }

    /** Returns whether a finished handshake is that of one of this connection's rails. */
    boolean wants(Opened rail) {
        return connection.isOpen()
                && rail.settings().get(HandshakeKeys.RAIL).get(TOKEN) == token
                && rail.peer().id().equals(opened.peer().id())
                && rail.transport().equals(opened.transport())
                && up.size() < 2 * HandshakeKeys.MOST_RAILS;
    }

    void add(Opened handshake, PeerConnection rail) {
        long number = handshake.settings().get(HandshakeKeys.RAIL).get(NUMBER);
        rail.railKeeper().main = this;
        up.put(rail, stripes.add(number, rail.link(), rail::lose));
        String address = addresses.get(number);
        if (address != null) {
            failing.remove(address);
            reached.add(address);
        }
        loop.timer(() -> lookAt(rail)).set(LOOK_NANOS);
    }

    /** Adds the addresses at which rails have been up, if there are any. A contact file has them already. */
    Optional<Contact> widen(Contact contact) {
        if (reached.isEmpty() || contact.file().isPresent()) {
            return Optional.empty();
        }
        AttrList fields = contact.attributes();
        return Optional.of(Contact.of(fields.with(
                ADDRESS,
                Stream.concat(fields.get(ADDRESS).stream(), reached.stream())
                        .distinct()
                        .limit(64)
                        .toList())));
    }

    /** This connection's link is about to close. */
    void closing() {
        if (main != null) {
            main.lost(connection);
        }
        dials.values().forEach(dial -> dial.cancel(false));
        up.keySet().forEach(rail -> rail.lose("its connection has ended"));
    }

    private Optional<Integer> ownCount() {
        return opened.settings().find(HandshakeKeys.RAILS).map(Long::intValue);
    }

    private void offer(int count) {
        token = 2 + new SecureRandom().nextLong(Long.MAX_VALUE - 2);
        List<String> others = owner.addressesBeside(opened.wire().localAddress());
        stripes.expect(Math.min(count, others.size() + 1));
        connection.writer().send(0, new Messages.Rails(count, token, others));
    }

    private void dial(String address) {
        if (!connection.isOpen() || owner.isClosing()) {
            return;
        }
        addresses.values().remove(address);
        long number = ++lastNumber;
        addresses.put(number, address);
        String[] candidate = opened.transport().split("/", 2);
        AttrList settings = opened.settings()
                .with(HandshakeKeys.TRANSPORT, List.of(candidate[0]))
                .with(HandshakeKeys.RAIL, AttrList.empty().with(TOKEN, token).with(NUMBER, number));
        Contact contact = Contact.of(AttrList.empty()
                .with("address", address)
                .with("run", opened.peer().id()));
        dials.put(
                address,
                owner.dialRail(
                        contact,
                        candidate.length == 1 ? settings : settings.with(candidate[0] + ".provider", candidate[1]),
                        () -> up.values().stream().anyMatch(rail -> rail.number == number),
                        why -> failed(address, "the rail to " + address + " cannot be opened: " + why)));
    }

    private void lookAt(PeerConnection rail) {
        Stripes.Rail stripe = up.get(rail);
        if (stripe != null && stripes.hasStalled(stripe)) {
            rail.lose("it has stalled");
        } else if (stripe != null) {
            loop.timer(() -> lookAt(rail)).set(LOOK_NANOS);
        }
    }

    private void lost(PeerConnection rail) {
        Stripes.Rail stripe = Objects.requireNonNull(up.remove(rail));
        stripes.remove(stripe);
        String how = "the rail to " + rail.peer().address() + " has failed, and the others take its chunks: "
                + rail.endReason();
        String address = addresses.get(stripe.number);
        loop.timer(() -> failed(address, how)).set(GRACE_NANOS);
    }

    /** A rail that stays down is told of once. */
    private void failed(@Nullable String address, String how) {
        if (connection.isOpen() && !connection.endedInOrder() && !owner.isClosing()) {
            if (address == null || failing.add(address)) {
                connection.fellBack(how);
            }
            if (address != null) {
                spare.add(address);
                String next = spare.remove();
                loop.timer(() -> dial(next)).set(2 * LOOK_NANOS);
            }
        }
    }
}
