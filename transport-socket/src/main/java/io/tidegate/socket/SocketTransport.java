package io.tidegate.socket;

import io.tidegate.spi.Carrier;
import io.tidegate.spi.CarrierHost;
import io.tidegate.spi.Transport;

/** Carries events on the socket that opened the connection. It works everywhere, so it is the last resort. */
public final class SocketTransport implements Transport {
    @Override
    public String name() {
        return "socket";
    }

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public Carrier open(CarrierHost host) {
        return new SocketCarrier(host);
    }
}
