package io.tidegate.internal.handshake;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.Link;
import io.tidegate.spi.LinkHost;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** A carrier whose steps a test can fail or stall, and which counts the setups that have not been abandoned. */
final class ScriptedCarrier implements Carrier {
    interface Step {
        void run(String provider) throws UnavailableException;
    }

    final AtomicInteger live = new AtomicInteger();
    volatile Step onPrepare = provider -> {};
    volatile Step onAttach = provider -> {};
    volatile Step onCheck = provider -> {};

    /** How many more checks the first provider's proof takes. */
    final AtomicInteger checksLeft = new AtomicInteger();

    private final String name;
    private final List<String> providers;

    ScriptedCarrier(String name, String... providers) {
        this.name = name;
        this.providers = List.of(providers);
    }

    static Step refusing(String refused, String reason) {
        return provider -> {
            if (provider.equals(refused)) {
                throw new UnavailableException(reason);
            }
        };
    }

    @Override
    public List<String> providers() {
        return providers;
    }

    @Override
    public void check(String provider) throws UnavailableException {
        onPrepare.run(provider);
    }

    @Override
    public AttrList wishes(AttrList settings) {
        String key = name + ".provider";
        return settings.value(key)
                .map(value -> AttrList.empty().with(key, value))
                .orElse(AttrList.empty());
    }

    @Override
    public List<String> choose(AttrList diallerWishes, AttrList listenerWishes) {
        List<String> chosen = new ArrayList<>(allowed(diallerWishes));
        chosen.retainAll(allowed(listenerWishes));
        return chosen;
    }

    private List<String> allowed(AttrList wishes) {
        return wishes.isEmpty() ? providers : Carriers.namedProviders(name, wishes);
    }

    @Override
    public LinkSetup prepare(String provider, Terms terms) throws UnavailableException {
        onPrepare.run(provider);
        live.incrementAndGet();
        return new Setup(provider, terms);
    }

    @Override
    public void pullsChanged() {}

    final class Setup implements LinkSetup {
        final String provider;
        final Terms terms;
        AttrList peerOffer;

        Setup(String provider, Terms terms) {
            this.provider = provider;
            this.terms = terms;
        }

        @Override
        public AttrList offer() {
            return AttrList.empty().with("from", terms.localAddress());
        }

        @Override
        public void attach(AttrList offer) throws UnavailableException {
            onAttach.run(provider);
            peerOffer = offer;
        }

        @Override
        public Optional<String> awaited() throws UnavailableException {
            onCheck.run(provider);
            return provider.equals(providers.get(0)) && checksLeft.getAndDecrement() > 0
                    ? Optional.of("nothing has come")
                    : Optional.empty();
        }

        @Override
        public Link start(LinkHost host) {
            throw new AssertionError("the opener starts no link");
        }

        @Override
        public void abandon() {
            live.decrementAndGet();
        }
    }
}
