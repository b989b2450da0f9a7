package io.tidegate.internal.handshake;

import io.tidegate.Contact;
import io.tidegate.spi.Connector;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What one manager's dials and its listener share. Thread-safe.
 *
 * @param lastFailures why each contact last failed, for a redial that has no time to find out for itself
 */
record OpenerContext(
        ManagerIdentity identity,
        List<Connector> connectors,
        Carriers carriers,
        Keyring keyring,
        Map<Contact, String> lastFailures) {
    void noteFailure(Contact contact, String cause) {
        // The keys are weak, so the entry must have this caller's instance of the contact.
        lastFailures.remove(contact);
        lastFailures.put(contact, cause);
    }

    Optional<Connector> connectorFor(String address) {
        return connectors.stream().filter(each -> each.handles(address)).findFirst();
    }

    String whyNoConnector(String address) {
        return connectors.isEmpty()
                ? "no connector is installed; add a transport module to the class path"
                : "no installed connector understands '" + address + "'; expected host:port or unix:PATH";
    }
}
