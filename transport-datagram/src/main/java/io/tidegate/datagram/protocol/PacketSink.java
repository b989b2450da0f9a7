package io.tidegate.datagram.protocol;

import java.nio.ByteBuffer;

/** Where packets go. Each has the next number, whether or not the network takes it. */
public interface PacketSink {
    /** {@return an empty little-endian buffer for the next packet's body, with just the room that the path has} */
    ByteBuffer begin();

    /** Sends what was put into that buffer, and returns the packet's number. */
    long send();
}
