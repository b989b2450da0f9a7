package io.tidegate.spi;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A listening socket. One thread at a time uses it. */
public interface Acceptor extends Closeable {
    /** {@return the non-blocking channel to watch for callers} */
    SelectableChannel channel();

    /** {@return the next caller, or null if none is waiting} */
    @Nullable
    Wire accept() throws IOException;

    /** {@return the addresses that peers can dial, best first} */
    List<String> addresses();
}
