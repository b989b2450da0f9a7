package io.tidegate.fabric.local;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.fabric.provider.Lane;
import io.tidegate.fabric.provider.LaneHost;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.Move;
import io.tidegate.fabric.ring.Ring;
import io.tidegate.fabric.shm.DroppedMappings;
import io.tidegate.fabric.shm.SharedFile;
import io.tidegate.fabric.shm.SharedFolder;
import io.tidegate.fabric.shm.SharedName;
import io.tidegate.fabric.shm.SharedName.Kind;
import io.tidegate.spi.Frames;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Objects;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Makes the ring that this end writes, and maps the one that it reads. The peer is local if, and only if, its ring is
 * in our folder and begins with a token that only it could know. One thread at a time uses it.
 */
final class LocalSetup implements LaneSetup {
    static final int TOKEN_BYTES = 32;

    private static final Key<String> RING = Key.text("ring");
    private static final Key<Long> PID = Key.integer("pid", 1, Integer.MAX_VALUE);
    private static final int RING_CAPACITY = 1 << 20;
    private static final int DEFAULT_PIGGYBACK_LIMIT = 64 * 1024;
    private static final int HIGHEST_PIGGYBACK_LIMIT = 8 << 20;

    private final LocalProvider provider;
    private final Terms terms;
    private final SharedFolder folder;
    private final int piggybackLimit;
    private final SharedFile outgoing;
    private @Nullable SharedFile incoming;
    private int peerPid;
    private Move move = Move.READ;

    LocalSetup(LocalProvider provider, Terms terms) throws UnavailableException {
        this.provider = provider;
        this.terms = terms;
        folder = LocalProvider.folder(terms.settings());
        piggybackLimit = terms.piggybackLimit().orElse(DEFAULT_PIGGYBACK_LIMIT);
        if (piggybackLimit > HIGHEST_PIGGYBACK_LIMIT) {
            throw new UnavailableException("piggyback-limit is " + piggybackLimit + " bytes, and a shared ring carries "
                    + HIGHEST_PIGGYBACK_LIMIT + " at most");
        }
        ByteBuffer token = token(terms, terms.dialler());
        try {
            outgoing = folder.create(Kind.RING, Ring.size(RING_CAPACITY, Frames.longest(piggybackLimit)));
        } catch (IOException e) {
            throw LocalProvider.unavailable(e);
        }
        outgoing.memory().put(0, token, 0, TOKEN_BYTES);
    }

    @Override
    public AttrList offer() {
        return Move.offer(
                AttrList.empty()
                        .with(RING, outgoing.name().toString())
                        .with(PID, ProcessHandle.current().pid()),
                terms.settings());
    }

    @Override
    public void attach(AttrList peerOffer) throws UnavailableException {
        try {
            peerPid = Math.toIntExact(peerOffer.get(PID));
            move = Move.agree(terms.settings(), peerOffer, List.of(Move.values()));
            SharedName name = SharedName.parse(peerOffer.get(RING))
                    .filter(parsed -> parsed.kind() == Kind.RING)
                    .orElseThrow(() -> new UnavailableException("the peer's offer names no ring"));
            incoming = verified(folder.open(name));
        } catch (AttrException e) {
            throw new UnavailableException("the peer's offer is malformed: " + e.getMessage(), e);
        } catch (NoSuchFileException e) {
            throw new UnavailableException(
                    "the peer's ring is not in " + folder.path()
                            + ": it is on another host, in another container, or has another fabric.shm-dir",
                    e);
        } catch (IOException e) {
            throw LocalProvider.unavailable(e);
        }
    }

    @Override
    public Lane start(LaneHost host) {
        folder.remove(outgoing);
        SharedFile peerRing = Objects.requireNonNull(incoming, "start before attach");
        boolean crossMemory = terms.settings().get(LocalProvider.CROSS_MEMORY);
        PeerMemory peer = new PeerMemory(
                new PeerSlabs(folder, peerRing),
                crossMemory ? new PeerProcess(peerPid, peerRing, token(terms, !terms.dialler())) : null,
                new Ring(peerRing.memory()),
                host,
                move);
        Exposures exposures = new Exposures(folder.path(), crossMemory, host, provider::runInLoop);
        LocalLane lane =
                new LocalLane(provider, host, piggybackLimit, outgoing.memory(), peerRing.memory(), exposures, peer);
        provider.add(lane);
        return lane;
    }

    @Override
    public void abandon() {
        folder.remove(outgoing);
        DroppedMappings.add(outgoing.memory());
        if (incoming != null) {
            DroppedMappings.add(incoming.memory());
        }
    }

    private SharedFile verified(SharedFile ring) throws UnavailableException {
        // Root can open anyone's ring, and would then read with its own rights on that user's word.
        if (!ring.user().equals(outgoing.user())) {
            throw new UnavailableException("the peer's ring " + ring.name() + " belongs to the user "
                    + ring.user().getName() + ", and memory is shared only within one user");
        }
        int size = ring.memory().capacity();
        if (size != outgoing.memory().capacity()) {
            throw new UnavailableException("the peer's ring " + ring.name() + " has " + size + " bytes, not "
                    + outgoing.memory().capacity());
        }
        if (!ring.memory().slice(0, TOKEN_BYTES).equals(token(terms, !terms.dialler()))) {
            throw new UnavailableException("the ring " + ring.name() + " in " + folder.path() + " is not the peer's");
        }
        return ring;
    }

    private static ByteBuffer token(Terms terms, boolean ofDialler) {
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(terms.secret(), mac.getAlgorithm()));
            String label = ofDialler ? "tidegate ring dialler" : "tidegate ring listener";
            return ByteBuffer.wrap(mac.doFinal(label.getBytes(StandardCharsets.US_ASCII)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this Java runtime lacks HMAC-SHA256", e);
        }
    }
}
