package io.tidegate.internal.handshake;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.handshake.OpenFailure.Kind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One end of the handshake's bytes: greetings, a pause for encryption if either asks for it, proofs of the key,
 * then authenticated messages. It does no I/O, and
 * belongs to the thread that drives it.
 *
 * <p>The driver sends {@link #output}, fills {@link #input} and calls {@link #advance}. The input has room for exactly
 * the next piece, so nothing that follows the handshake is ever read.
 */
final class Handshake {
    static final int MAX_MESSAGE_BYTES = 64 << 10;

    /** What {@link #advance} reached. */
    enum Progress {
        NOTHING,
        GREETED,
        PROVED,
        MESSAGE
    }

    private enum Piece {
        GREETING,
        ENCRYPTION,
        PROOF,
        LENGTH,
        BODY
    }

    private final Greeting own;
    private final byte[] ownBytes;
    private SharedKey key;
    private final @Nullable String expectedRun;

    private Piece awaited = Piece.GREETING;
    private byte[] piece = new byte[Greeting.BYTES];
    private ByteBuffer input = ByteBuffer.wrap(piece);
    private ByteBuffer output;
    private @Nullable Greeting peer;
    private byte[] peerBytes = new byte[0];
    private byte[] binding = new byte[0];
    private AttrList message = AttrList.empty();
    private long sent;
    private long received;

    /** Starts with this end's greeting in the output. A dialler whose contact names a run passes it. */
    Handshake(Greeting own, SharedKey key, @Nullable String expectedRun) {
        this.own = own;
        this.ownBytes = own.encode();
        this.key = key;
        this.expectedRun = expectedRun;
        this.output = ByteBuffer.wrap(ownBytes);
    }

    ByteBuffer input() {
        return input;
    }

    /** Returns the bytes to send. They matter after a failure too: they may tell the peer the cause. */
    ByteBuffer output() {
        return output;
    }

    /** Takes in whatever has been put in the input. */
    Progress advance() throws OpenFailure {
        if (awaited == Piece.GREETING) {
            Greeting.checkMagic(piece, input.position());
        }
        if (input.hasRemaining()) {
            return Progress.NOTHING;
        }
        return switch (awaited) {
            case GREETING -> takeGreeting();
            case ENCRYPTION -> throw new IllegalStateException("the wire is not encrypted yet");
            case PROOF -> takeProof();
            case LENGTH -> takeLength();
            case BODY -> takeBody();
        };
    }

    /** Tells whether the driver must encrypt the wire once the output has gone, and then call {@link #encrypted}. */
    boolean awaitsEncryption() {
        return awaited == Piece.ENCRYPTION;
    }

    /** Goes on, with what the proofs must cover of the encrypted wire. */
    void encrypted(byte[] wireBinding) {
        binding = wireBinding;
        beginProofs();
    }

    /** Returns the message that {@link #advance} last reported. */
    AttrList message() {
        return message;
    }

    void send(AttrList next) throws OpenFailure {
        byte[] body = next.toBytes();
        if (body.length > MAX_MESSAGE_BYTES) {
            throw tooLong(body.length);
        }
        write(allocate(Integer.BYTES).putInt(body.length).array());
        write(body);
        write(mac(own.dialler(), sent++, body));
    }

    /** Tells whether either greeting asked for encryption. */
    boolean isEncrypted() {
        return own.encrypts() || (peer != null && peer.encrypts());
    }

    boolean isProved() {
        return awaited == Piece.LENGTH || awaited == Piece.BODY;
    }

    /** Returns the run that the peer claims, which is authentic once the key is proved; empty before its greeting. */
    String peerRun() {
        return peer == null ? "" : peer.run();
    }

    byte[] secret() {
        return derive("link secret");
    }

    /** Names what is being waited for, for errors. */
    String step() {
        return switch (awaited) {
            case GREETING -> "waiting for the " + role(!own.dialler()) + "'s greeting";
            case ENCRYPTION -> "setting up encryption";
            case PROOF -> "waiting for the " + role(!own.dialler()) + "'s proof of the key";
            case LENGTH, BODY -> "negotiating a transport";
        };
    }

    static String role(boolean dialler) {
        return dialler ? "dialler" : "listener";
    }

    private Progress takeGreeting() throws OpenFailure {
        peerBytes = piece;
        peer = Greeting.decode(peerBytes);
        check(Objects.requireNonNull(peer));
        if (isEncrypted()) {
            await(Piece.ENCRYPTION, 0);
        } else {
            beginProofs();
        }
        return Progress.GREETED;
    }

    private void beginProofs() {
        // The dialler goes first, so that a stranger cannot collect a listener's proof and guess at the key offline.
        if (own.dialler()) {
            write(proof(true));
        }
        await(Piece.PROOF, Crypto.MAC_BYTES);
    }

    private void check(Greeting other) throws OpenFailure {
        if (other.dialler() == own.dialler()) {
            // TCP connects a socket to itself when it is given the very port that it dials.
            throw new OpenFailure(Kind.PASSING, "nothing listens there: the greeting came back as an echo");
        }
        if (expectedRun != null && !expectedRun.equals(other.run())) {
            throw new OpenFailure(
                    Kind.MISDIRECTED,
                    "the contact is stale: it names run " + expectedRun + ", but run " + other.run()
                            + " answered; get the listener's current contact");
        }
        String otherEnd = "the " + role(other.dialler());
        if (!own.sharesVersionWith(other)) {
            throw new OpenFailure(
                    Kind.FINAL,
                    "this end speaks protocol " + own.versions() + " and " + otherEnd + " speaks " + other.versions()
                            + "; upgrade the older Tidegate");
        }
        if (own.keyed() != other.keyed()) {
            String difference = own.keyed()
                    ? otherEnd + " has auth=none, but this end requires the key in " + key.source()
                    : "this end has auth=none, but " + otherEnd + " requires a key";
            throw new OpenFailure(Kind.FINAL, difference + "; set auth=none at both ends or at neither");
        }
    }

    private Progress takeProof() throws OpenFailure {
        boolean right = MessageDigest.isEqual(proof(!own.dialler()), piece);
        if (!right && !own.dialler() && key.second().isPresent()) {
            key = key.swapped();
            right = MessageDigest.isEqual(proof(true), piece);
        }
        if (!own.dialler()) {
            // Zeros tell the dialler that the key is wrong, which a bare close would not.
            write(right ? proof(false) : new byte[Crypto.MAC_BYTES]);
        }
        if (!right) {
            throw OpenFailure.wrongKey(
                    "the " + role(!own.dialler()) + " has a different key; this end's is from " + key.source()
                            + ". Give both ends the same key: copy ~/.tidegate/key, or set key-file or TIDEGATE_KEY"
                            + (binding.length == 0
                                    ? ""
                                    : ". If they have, something between them has tampered with the connection"));
        }
        await(Piece.LENGTH, Integer.BYTES);
        return Progress.PROVED;
    }

    private Progress takeLength() throws OpenFailure {
        long length = Integer.toUnsignedLong(input.getInt(0));
        if (length > MAX_MESSAGE_BYTES) {
            throw tooLong(length);
        }
        await(Piece.BODY, (int) length + Crypto.MAC_BYTES);
        return Progress.NOTHING;
    }

    private Progress takeBody() throws OpenFailure {
        int length = piece.length - Crypto.MAC_BYTES;
        byte[] body = Arrays.copyOf(piece, length);
        byte[] claimed = Arrays.copyOfRange(piece, length, piece.length);
        if (!MessageDigest.isEqual(mac(!own.dialler(), received++, body), claimed)) {
            throw new OpenFailure(
                    Kind.FINAL, "a handshake message failed its check: something between the two ends altered it");
        }
        try {
            message = AttrList.readFrom(ByteBuffer.wrap(body));
        } catch (AttrException e) {
            throw malformed(Faults.describe(e));
        }
        await(Piece.LENGTH, Integer.BYTES);
        return Progress.MESSAGE;
    }

    static OpenFailure malformed(String problem) {
        return new OpenFailure(Kind.FINAL, "the other end sent a malformed handshake message: " + problem);
    }

    private static OpenFailure tooLong(long length) {
        return new OpenFailure(
                Kind.FINAL, "a handshake message of " + length + " bytes is over the limit of " + MAX_MESSAGE_BYTES);
    }

    private byte[] proof(boolean ofDialler) {
        return derive(role(ofDialler) + " proof");
    }

    private byte[] mac(boolean fromDialler, long number, byte[] body) {
        byte[] counter = allocate(Long.BYTES).putLong(number).array();
        return Crypto.hmac(derive(role(fromDialler) + " messages"), counter, body);
    }

    private byte[] derive(String purpose) {
        byte[] label = ("tidegate " + purpose).getBytes(US_ASCII);
        return own.dialler()
                ? key.sign(label, ownBytes, peerBytes, binding)
                : key.sign(label, peerBytes, ownBytes, binding);
    }

    private void await(Piece next, int bytes) {
        awaited = next;
        piece = new byte[bytes];
        input = ByteBuffer.wrap(piece).order(ByteOrder.LITTLE_ENDIAN);
    }

    private void write(byte[] bytes) {
        output = allocate(output.remaining() + bytes.length)
                .put(output)
                .put(bytes)
                .flip();
    }

    private static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
