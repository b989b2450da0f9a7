package io.tidegate.fabric;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.protocol.FabricProtocol;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.util.List;
import org.slf4j.LoggerFactory;

/** The fabric's part of one manager: its providers, and the protocol. Its threads are those of {@link Carrier}. */
final class FabricCarrier implements Carrier {
    private final Providers providers;
    private final FabricProtocol protocol;

    FabricCarrier(CarrierHost host) {
        providers = new Providers(host);
        protocol = new FabricProtocol(host);
    }

    @Override
    public List<String> providers() {
        return providers.names();
    }

    @Override
    public void check(String provider) throws UnavailableException {
        providers.get(provider).check();
    }

    @Override
    public AttrList wishes(AttrList settings) {
        return ProviderChoice.wishes(settings, providers::defaults);
    }

    @Override
    public List<String> choose(AttrList diallerWishes, AttrList listenerWishes) throws UnavailableException {
        return ProviderChoice.choose(diallerWishes, listenerWishes);
    }

    @Override
    public LinkSetup prepare(String provider, Terms terms) throws UnavailableException {
        return protocol.prepare(providers.get(provider), terms);
    }

    @Override
    public boolean poll() {
        return protocol.poll();
    }

    @Override
    public long prepareToSleep() {
        return protocol.prepareToSleep();
    }

    @Override
    public void awake() {
        protocol.awake();
    }

    @Override
    public void pullsChanged() {
        protocol.pullsChanged();
    }

    @Override
    public void close() {
        if (protocol.close()) {
            providers.close();
        } else {
            LoggerFactory.getLogger(FabricCarrier.class)
                    .warn("The pull thread is stuck in a read, so the fabric's endpoints stay open");
        }
    }
}
