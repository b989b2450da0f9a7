package io.tidegate.tests.pinned;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * One greeting, proof, handshake message or frame, exactly as it crossed the socket. The numbers here are those of
 * docs/internals/wire-*.md, and not the product's constants, so that a change to the product cannot change the test
 * with it.
 */
record Piece(End from, Kind kind, byte[] bytes) {
    static final int MAC_BYTES = 32;

    enum End {
        DIALLER,
        LISTENER
    }

    enum Kind {
        GREETING,
        PROOF,
        MESSAGE,
        FRAME
    }

    static Piece read(End from, Kind kind, InputStream in) throws IOException {
        byte[] head = take(
                in,
                switch (kind) {
                    case GREETING -> 64;
                    case PROOF -> MAC_BYTES;
                    case MESSAGE -> Integer.BYTES;
                    case FRAME -> Long.BYTES;
                });
        byte[] rest = take(
                in,
                switch (kind) {
                    case GREETING, PROOF -> 0;
                    case MESSAGE -> buffer(head).getInt() + MAC_BYTES;
                    case FRAME -> ((frameLength(head) + 7) & -8) - head.length;
                });
        return new Piece(from, kind, join(head, rest));
    }

    static Piece parse(String line) {
        String[] words = line.split(" ");
        return new Piece(
                End.valueOf(words[0]), Kind.valueOf(words[1]), HexFormat.of().parseHex(words[2]));
    }

    static ByteBuffer buffer(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    static byte[] join(byte[]... parts) {
        ByteBuffer all = ByteBuffer.allocate(
                Arrays.stream(parts).mapToInt(part -> part.length).sum());
        Arrays.stream(parts).forEach(all::put);
        return all.array();
    }

    /** A message without its length and MAC. */
    byte[] body() {
        return Arrays.copyOfRange(bytes, Integer.BYTES, bytes.length - MAC_BYTES);
    }

    int frameType() {
        return bytes[3] & 0xff;
    }

    /** A frame in hex, less its padding, whose content means nothing. */
    String unpadded() {
        return HexFormat.of().formatHex(bytes, 0, frameLength(bytes));
    }

    @Override
    public String toString() {
        return from + " " + kind + " " + HexFormat.of().formatHex(bytes);
    }

    private static int frameLength(byte[] frame) {
        return buffer(frame).getInt() & 0xff_ffff;
    }

    private static byte[] take(InputStream in, int count) throws IOException {
        byte[] bytes = in.readNBytes(count);
        if (bytes.length < count) {
            throw new EOFException("the other end closed the connection");
        }
        return bytes;
    }
}
