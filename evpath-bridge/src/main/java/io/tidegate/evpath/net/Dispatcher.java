package io.tidegate.evpath.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidegate.FormatException;
import io.tidegate.HandlerException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.layout.Description;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.record.RecordReader;
import io.tidegate.evpath.wire.Atoms;
import io.tidegate.evpath.wire.Attributes;
import io.tidegate.evpath.wire.Contacts;
import io.tidegate.evpath.wire.FrameReader;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Decodes records, and hands each to the first route that wants it. It belongs to the listener's thread. */
public final class Dispatcher {
    private static final String STRUCT = Attributes.OWN + "struct";
    private static final int KEPT_FORMATS = 256;
    private static final int KEPT_BYTES = 2 << 20;

    private final List<Route<?>> routes;
    private final Atoms atoms;

    /** By description, as the ranks of a job all announce the same. The one that was used last comes last. */
    private final Map<String, Known> known = new LinkedHashMap<>(16, 0.75f, true);

    private long knownBytes;

    /** What has been worked out from one description. A failure is kept too, as each record would meet it again. */
    private static final class Known {
        final Supplier<Layout> layout;
        final Map<Class<?>, Supplier<RecordReader<?>>> readers = new HashMap<>();

        Known(String description) {
            layout = once(() -> Description.read(description.getBytes(ISO_8859_1)));
        }

        RecordReader<?> reader(Class<?> type) {
            return readers.computeIfAbsent(type, unused -> once(() -> new RecordReader<>(layout.get(), type)))
                    .get();
        }

        private static <V> Supplier<V> once(Supplier<V> work) {
            try {
                V value = work.get();
                return () -> value;
            } catch (FormatException e) {
                return () -> {
                    throw e;
                };
            }
        }
    }

    public Dispatcher(List<Route<?>> routes, List<String> attributeNames) {
        this.routes = List.copyOf(routes);
        this.atoms = new Atoms(attributeNames);
    }

    /** Takes what {@link FrameReader.Events#record} gave, and throws {@link TidegateException} unless it is handled. */
    public void dispatch(long stone, String description, ByteBuffer attributes, ByteBuffer data) {
        Known format = known(description);
        AttrList all = (attributes.hasRemaining() ? Attributes.read(attributes, atoms) : AttrList.empty())
                .with(STRUCT, format.layout.get().top.name);
        if (stone != FrameReader.MESSAGE) {
            all = all.with(Contacts.STONE.name(), stone);
        }
        for (Route<?> route : routes) {
            if (all.matches(route.pattern())) {
                deliver(route, format, all, data);
                return;
            }
        }
        throw new TidegateException("no handler's pattern matches " + all);
    }

    private Known known(String description) {
        Known format = known.get(description);
        if (format == null) {
            format = new Known(description);
            known.put(description, format);
            knownBytes += description.length();
            while (known.size() > KEPT_FORMATS || knownBytes > KEPT_BYTES) {
                String oldest = known.keySet().iterator().next();
                known.remove(oldest);
                knownBytes -= oldest.length();
            }
        }
        return format;
    }

    private static <T> void deliver(Route<T> route, Known format, AttrList attributes, ByteBuffer data) {
        T event = route.type().cast(format.reader(route.type()).read(data));
        try {
            route.handler().handle(event, attributes);
        } catch (Throwable thrown) {
            throw new HandlerException("its handler threw " + thrown, thrown);
        }
    }
}
