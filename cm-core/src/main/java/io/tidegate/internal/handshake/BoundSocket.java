package io.tidegate.internal.handshake;

import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.file.OwnedFile;
import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Connector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The bound sockets, the contact that reaches them, and the file that holds the contact if one was asked for. */
record BoundSocket(List<Acceptor> acceptors, Contact contact, Optional<OwnedFile> file) {
    private static final Pattern BARE_HOST = Pattern.compile("[^:]+|\\[[^\\]]+]");
    private static final int MAX_ADDRESSES = 64;

    /** Binds, and writes the contact file. It may block, and leaves nothing behind if it throws. */
    static BoundSocket open(OpenerContext context, AttrList settings) {
        List<String> addresses = settings.get(HandshakeKeys.ADDRESS);
        if (addresses.isEmpty() || addresses.size() > MAX_ADDRESSES) {
            throw new AttrException("bad attribute address: expected 1 to " + MAX_ADDRESSES + " addresses");
        }
        List<Acceptor> acceptors = new ArrayList<>();
        try {
            addresses.forEach(address -> acceptors.add(bind(context, address, settings)));
            List<String> bound = acceptors.stream()
                    .flatMap(acceptor -> acceptor.addresses().stream())
                    .toList();
            Contact contact = contactOf(context, bound, acceptors, settings);
            return new BoundSocket(
                    acceptors,
                    contact,
                    settings.find(HandshakeKeys.CONTACT_FILE).map(path -> ContactFile.write(path, contact)));
        } catch (RuntimeException e) {
            acceptors.forEach(Faults::close);
            throw e;
        }
    }

    private static Acceptor bind(OpenerContext context, String address, AttrList settings) {
        Connector connector = context.connectorFor(address)
                .orElseThrow(() -> context.connectors().isEmpty()
                        ? new TidegateException("cannot listen: " + context.whyNoConnector(address))
                        : new AttrException("bad attribute address: " + context.whyNoConnector(address)));
        Encryption.require(context, connector, address, settings);
        try {
            return connector.listen(address, settings);
        } catch (IOException e) {
            String where = address.isEmpty() ? "" : " on " + address;
            throw new TidegateException("cannot listen" + where + ": " + Faults.describe(e), e);
        }
    }

    void removeFile() {
        file.ifPresent(OwnedFile::close);
    }

    private static Contact contactOf(
            OpenerContext context, List<String> bound, List<Acceptor> acceptors, AttrList settings) {
        AttrList fields =
                AttrList.empty().with(ContactFile.RUN, context.identity().run());
        List<String> given = settings.find(HandshakeKeys.ADVERTISE).orElse(List.of());
        List<String> advertised = IntStream.range(0, given.size())
                .mapToObj(i -> withPort(
                        given.get(i),
                        acceptors
                                .get(Math.min(i, acceptors.size() - 1))
                                .addresses()
                                .get(0)))
                .toList();
        boolean tunnelled = false;
        for (String address : advertised) {
            Connector connector = context.connectorFor(address)
                    .orElseThrow(
                            () -> new AttrException("bad attribute advertise: " + context.whyNoConnector(address)));
            tunnelled |= connector.isHostOnly(address);
        }
        // An advertised loopback address is a tunnel on the dialler's host, so the contact names no host.
        if (!tunnelled) {
            fields = fields.with(ContactFile.HOST, context.identity().host());
        }
        List<String> addresses =
                advertised.isEmpty() ? bound.subList(0, Math.min(bound.size(), MAX_ADDRESSES)) : advertised;
        return Contact.of(fields.with(ContactFile.ADDRESS, addresses));
    }

    /** An advertised host with no port, or with port 0, stands for the port that was bound. */
    private static String withPort(String advertised, String bound) {
        String host = advertised.endsWith(":0") ? advertised.substring(0, advertised.length() - 2) : advertised;
        if (!BARE_HOST.matcher(host).matches()) {
            return advertised;
        }
        String port = bound.substring(bound.lastIndexOf(':') + 1);
        if (!port.matches("[0-9]+")) {
            throw new AttrException(
                    "bad attribute advertise=" + advertised + ": it needs a port, as " + bound + " has none to lend");
        }
        return host + ":" + port;
    }
}
