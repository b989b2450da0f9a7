package io.tidegate.fabric;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.fabric.libfabric.OfiProviders;
import io.tidegate.fabric.provider.Move;
import io.tidegate.spi.UnavailableException;
import java.util.List;
import java.util.function.Supplier;

/** Which providers a connection tries. Both ends work it out from the same wishes, and so agree. */
final class ProviderChoice {
    static final Key<List<String>> PROVIDER = Key.text("fabric.provider").list();

    /** What an end that names no provider would try. */
    private static final Key<List<String>> DEFAULTS =
            Key.text("fabric.defaults").list();

    private ProviderChoice() {}

    static AttrList wishes(AttrList settings, Supplier<List<String>> defaults) {
        AttrList providers = settings.find(PROVIDER)
                .map(named -> AttrList.empty().with(PROVIDER, named))
                .orElseGet(() -> AttrList.empty().with(DEFAULTS, defaults.get()));
        // The peer has no use for the device, but only dials with equal wishes share a connection.
        return Move.offer(
                settings.find(OfiProviders.DEVICE)
                        .map(device -> providers.with(OfiProviders.DEVICE, device))
                        .orElse(providers),
                settings);
    }

    /** An end that names none accepts what the other names. Otherwise both must allow it, in the dialler's order. */
    static List<String> choose(AttrList dialler, AttrList listener) throws UnavailableException {
        try {
            Key<List<String>> key = dialler.has(PROVIDER) || listener.has(PROVIDER) ? PROVIDER : DEFAULTS;
            List<String> first = dialler.find(key).orElseGet(() -> listener.get(key));
            List<String> second = listener.find(key).orElse(first);
            List<String> common =
                    first.stream().filter(second::contains).distinct().toList();
            if (common.isEmpty()) {
                throw new UnavailableException("the dialler has fabric.provider=" + String.join("|", first)
                        + " and the listener has fabric.provider=" + String.join("|", second)
                        + "; give them one in common, or set it at one end only");
            }
            return common;
        } catch (AttrException e) {
            throw new UnavailableException("the peer's choice of providers is malformed: " + e.getMessage(), e);
        }
    }
}
