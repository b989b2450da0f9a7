package io.tidegate.datagram;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.PullChunk;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Makes datagram links, keeps their time, and turns the scheduler's chunks into grants on them. The loop owns it, but for the methods that
 * say otherwise.
 */
final class DatagramCarrier implements Carrier {
    private static final Key<List<String>> TRANSPORT = Key.text("transport").list();
    private static final Key<Boolean> NAMED = Key.bool("udp.named").withDefault(false);
    /** The loop watches no socket in a shorter sleep. */
    private static final long SHORTEST_SLEEP = 1_000_000;

    final Set<DatagramLink> links = new LinkedHashSet<>();
    final MulticastGroups groups = new MulticastGroups(this);

    private final CarrierHost host;
    private final long origin = System.nanoTime();
    /** When the first link or group has something to do. */
    private final AtomicLong linksDueAt = new AtomicLong(Long.MAX_VALUE);

    private final AtomicLong chunksDueAt = new AtomicLong(Long.MAX_VALUE);

    DatagramCarrier(CarrierHost host) {
        this.host = host;
    }

    @Override
    public AttrList wishes(AttrList settings) {
        AttrList wishes = settings.find(DatagramTransport.MTU)
                .map(mtu -> AttrList.empty().with(DatagramTransport.MTU, mtu))
                .orElse(AttrList.empty());
        return settings.find(TRANSPORT).orElse(List.of()).contains(DatagramTransport.NAME)
                ? wishes.with(NAMED, true)
                : wishes;
    }

    @Override
    public List<String> choose(AttrList diallerWishes, AttrList listenerWishes) throws UnavailableException {
        if (!diallerWishes.get(NAMED) && !listenerWishes.get(NAMED)) {
            throw new UnavailableException("used only when named, as in transport=udp");
        }
        return providers();
    }

    @Override
    public boolean encrypts() {
        return true;
    }

    @Override
    public LinkSetup prepare(String provider, Terms terms) throws UnavailableException {
        return DatagramSetup.open(this, terms);
    }

    /** From any thread. */
    long now() {
        return System.nanoTime() - origin;
    }

    /** Has the links and groups looked at by this time. From any thread. */
    void lookAt(long time, boolean inLoop) {
        if (time < linksDueAt.get() && time < linksDueAt.getAndAccumulate(time, Math::min) && !inLoop) {
            host.wakeLoop();
        }
    }

    @Override
    public boolean poll() {
        long now = dueAt() == Long.MAX_VALUE ? 0 : now();
        if (now >= linksDueAt.get()) {
            linksDueAt.set(Long.MAX_VALUE);
            links.forEach(DatagramLink::transmit);
            lookAt(groups.tick(now), true);
        }
        return now >= chunksDueAt.get() && grantChunk(now);
    }

    @Override
    public long prepareToSleep() {
        long due = dueAt();
        long left = due == Long.MAX_VALUE ? due : due - now();
        return left <= 0 ? 0 : Math.max(left, SHORTEST_SLEEP);
    }

    @Override
    public void pullsChanged() {
        chunksDueAt.set(0);
        host.wakeLoop();
    }

    private long dueAt() {
        return Math.min(linksDueAt.get(), chunksDueAt.get());
    }

    private boolean grantChunk(long now) {
        chunksDueAt.set(Long.MAX_VALUE);
        PullChunk chunk = host.nextChunk();
        long wait = chunk == null ? host.nanosUntilNextChunk() : 0;
        chunksDueAt.accumulateAndGet(wait == Long.MAX_VALUE ? wait : now + wait, Math::min);
        if (chunk != null) {
            ((PulledRanges.Source) chunk.source()).grant(chunk);
        }
        return chunk != null;
    }
}
