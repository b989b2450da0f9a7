package io.tidegate.tests.plugin;

import io.tidegate.spi.Carrier;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.Transport;

/** What {@link java.util.ServiceLoader} finds, and {@code transport=pipe} selects. Stateless. */
public final class PipeTransport implements Transport {
    @Override
    public String name() {
        return "pipe";
    }

    /** Below the built-in transports, so that merely installing this one changes no connection. */
    @Override
    public int priority() {
        return -100;
    }

    @Override
    public Carrier open(CarrierHost host) {
        return new PipeCarrier(host);
    }
}
