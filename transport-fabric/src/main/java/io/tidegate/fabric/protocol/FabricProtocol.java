package io.tidegate.fabric.protocol;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.provider.LaneSetup;
import io.tidegate.fabric.provider.Provider;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The protocol's part of one manager: its links, and the pull thread that they share. The methods, and their threads,
 * are those of {@link Carrier}.
 */
public final class FabricProtocol {
    private final FinishedPulls finished = new FinishedPulls();
    private final Set<FabricLink> links = ConcurrentHashMap.newKeySet();
    private final CarrierHost host;
    private final PullThread pulls;

    /** The providers that the loop polls. Copied on each change, under this object's lock. */
    private volatile Provider[] active = {};

    /** Starts no thread before the first pull. */
    public FabricProtocol(CarrierHost host) {
        this.host = host;
        pulls = new PullThread(host, finished, reason -> links.forEach(link -> link.fail(reason)));
    }

    /** Begins one end of a link over a provider. */
    public LinkSetup prepare(Provider provider, Terms terms) throws UnavailableException {
        LaneSetup setup = provider.prepare(terms);
        return new LinkSetup() {
            @Override
            public AttrList offer() {
                return setup.offer();
            }

            @Override
            public void attach(AttrList peerOffer) throws UnavailableException {
                setup.attach(peerOffer);
            }

            @Override
            public Optional<String> awaited() throws UnavailableException {
                Optional<String> awaited = setup.awaited();
                if (awaited.isPresent() && activate(provider)) {
                    host.startPolling();
                }
                return awaited;
            }

            @Override
            public Link start(LinkHost linkHost) {
                activate(provider);
                FabricLink link = new FabricLink(linkHost, provider, setup, pulls, links::remove);
                links.add(link);
                return link;
            }

            @Override
            public void abandon() {
                setup.abandon();
            }
        };
    }

    /** Moves frames and finished pulls, and returns whether there were any. */
    public boolean poll() {
        boolean worked = false;
        for (Provider provider : active) {
            worked |= provider.poll();
        }
        worked |= finished.poll();
        return worked;
    }

    /** Returns the longest that the loop may sleep, in nanoseconds. */
    public long prepareToSleep() {
        long nanos = Long.MAX_VALUE;
        for (Provider provider : active) {
            nanos = Math.min(nanos, provider.prepareToSleep());
        }
        return finished.isEmpty() ? nanos : 0;
    }

    /** The loop is awake again. */
    public void awake() {
        for (Provider provider : active) {
            provider.awake();
        }
    }

    /** Wakes the pull thread. */
    public void pullsChanged() {
        pulls.pullsChanged();
    }

    /** Stops the pull thread, and returns whether it has stopped, so that providers may be closed. */
    public boolean close() {
        return pulls.stop();
    }

    /** Returns whether the provider is new to the loop. */
    private synchronized boolean activate(Provider provider) {
        if (Arrays.asList(active).contains(provider)) {
            return false;
        }
        Provider[] more = Arrays.copyOf(active, active.length + 1);
        more[active.length] = provider;
        active = more;
        return true;
    }
}
