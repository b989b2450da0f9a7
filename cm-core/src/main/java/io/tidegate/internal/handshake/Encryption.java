package io.tidegate.internal.handshake;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.spi.Connector;
import io.tidegate.spi.Wire;
import java.util.List;
import java.util.stream.Stream;

/** Which wires are encrypted; and keeps everything on that wire, when settings insist on it. */
final class Encryption {
    private Encryption() {}

    /** Tells whether this end wants a new wire encrypted. */
    static boolean isWanted(Wire wire, AttrList settings) {
        return switch (settings.get(HandshakeKeys.ENCRYPT)) {
            case AUTO -> wire.isExposed();
            case ALWAYS -> true;
            case NEVER -> false;
        };
    }

    /** Returns the settings that insist on encryption. */
    static AttrList asked(OpenerContext context, AttrList settings) {
        AttrList asked = AttrList.empty();
        for (Connector connector : context.connectors()) {
            asked = asked.merge(connector.encryption(settings));
        }
        return asked;
    }

    /** Returns the settings with only the transports that encrypt, or throws if they require another. */
    static AttrList confine(OpenerContext context, AttrList settings) {
        for (Connector connector : context.connectors()) {
            AttrList asked = connector.encryption(settings);
            if (asked.isEmpty()) {
                continue;
            }
            if (settings.get(HandshakeKeys.ENCRYPT) == HandshakeKeys.Encrypt.NEVER) {
                throw new AttrException("encrypt=never cannot be used with " + String.join(", ", asked.names())
                        + ". Remove one or the other");
            }
            String own = connector.name();
            List<String> wanted = context.carriers().asked(settings);
            List<String> safe = Stream.concat(Stream.of(own), context.carriers().encrypting().stream())
                    .toList();
            List<String> allowed = wanted.isEmpty()
                    ? safe
                    : wanted.stream().filter(safe::contains).toList();
            if (allowed.isEmpty()) {
                String others = String.join("|", wanted);
                String setting = settings.has(HandshakeKeys.TRANSPORT) ? "transport=" + others : others + ".provider";
                throw new AttrException(setting + " cannot be used with " + String.join(", ", asked.names()) + ": "
                        + others + " traffic is not encrypted, only that of " + String.join(" and ", safe)
                        + " is. Remove one or the other");
            }
            return settings.with(HandshakeKeys.TRANSPORT, allowed);
        }
        return settings;
    }

    /** Throws if the address belongs to a connector that would ignore the wish for encryption. */
    static void require(OpenerContext context, Connector connector, String address, AttrList settings) {
        AttrList asked = asked(context, settings);
        if (!asked.isEmpty() && connector.encryption(settings).isEmpty()) {
            throw new TidegateException("the address '" + address + "' cannot be used with "
                    + String.join(", ", asked.names()) + ": the " + connector.name() + " connector does not encrypt");
        }
    }
}
