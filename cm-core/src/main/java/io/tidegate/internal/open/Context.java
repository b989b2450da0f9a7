package io.tidegate.internal.open;

import io.tidegate.spi.Connector;
import java.util.List;
import java.util.Optional;

/** What one manager's dials and its listener share. */
record Context(Identity identity, List<Connector> connectors, Carriers carriers, Keyring keyring) {
    Optional<Connector> connectorFor(String address) {
        return connectors.stream().filter(each -> each.handles(address)).findFirst();
    }

    String whyNoConnector(String address) {
        return connectors.isEmpty()
                ? "no connector is installed; add a transport module to the class path"
                : "no installed connector understands '" + address + "'; expected host:port or unix:PATH";
    }
}
