package io.tidegate.evpath;

import io.tidegate.DeadlineException;
import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.PeerLostException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.net.Sender;
import io.tidegate.stone.Graph;
import io.tidegate.stone.Sink;
import java.util.Objects;

/**
 * Sends events to a stone of a C EVPath program.
 *
 * <pre>{@code
 * try (var bridge = EvpathBridge.connect("run/viewer.contact", Step.class, EvpathLayout.of("step", Step.class))) {
 *     bridge.submit(new Step(1, cells));
 * }
 * }</pre>
 *
 * <p><b>Threads.</b> Any threads may call any method at once. An event is written by the thread that submits it, which
 * waits while the C program is behind; nothing is queued.
 *
 * <p><b>Ownership.</b> Whoever connects a bridge closes it, also where it is a {@linkplain #stone stone}.
 *
 * @param <T> a record type, or {@link DynamicEvent}
 */
public final class EvpathBridge<T> implements AutoCloseable {
    private final Sender<T> sender;

    private EvpathBridge(Sender<T> sender) {
        this.sender = sender;
    }

    /** As {@link #connect(String, Class, EvpathLayout, AttrList)}, with the default settings. */
    public static <T> EvpathBridge<T> connect(String stone, Class<T> type, EvpathLayout layout) {
        return connect(stone, type, layout, AttrList.empty());
    }

    /**
     * Dials a stone, which may start later.
     *
     * @param stone a {@code stone:contact} line, or the path of a file that holds one
     * @param settings {@code connect-timeout}, {@code submit-timeout} and {@code close-timeout}
     * @throws AttrException if the line or a setting is malformed
     * @throws DeadlineException if the program is not reached within {@code connect-timeout}
     */
    public static <T> EvpathBridge<T> connect(String stone, Class<T> type, EvpathLayout layout, AttrList settings) {
        return new EvpathBridge<>(new Sender<>(stone, type, layout.layout, settings));
    }

    /** As {@link #submit(Object, AttrList)}, with no attributes. */
    public void submit(T event) {
        submit(event, AttrList.empty());
    }

    /**
     * Sends an event. Its fields are matched by name to the struct's, and others are left out. An array's length may be
     * missing.
     *
     * @throws FormatException if a field is missing, or its value does not fit; nothing was sent
     * @throws DeadlineException if the program had not taken it within {@code submit-timeout}
     * @throws PeerLostException if the connection has ended
     */
    public void submit(T event, AttrList attributes) {
        sender.submit(Objects.requireNonNull(event, "event"), attributes);
    }

    /** {@return a stone of the graph that submits its events here, and is full while the C program is behind} EVPath cannot be told of a gap, so that is a failure of the graph, as at any terminal. */
    public Sink<T> stone(Graph graph, String name) {
        return graph.terminal(name, (T event, AttrList attributes) -> submit(event, attributes));
    }

    /**
     * Waits until the C program has read everything, and disconnects. Closing twice is harmless.
     *
     * @throws DeadlineException if that takes more than {@code close-timeout}
     * @throws PeerLostException if the program went with events unread
     */
    @Override
    public void close() {
        sender.close();
    }
}
