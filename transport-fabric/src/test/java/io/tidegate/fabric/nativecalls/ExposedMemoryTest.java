package io.tidegate.fabric.nativecalls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidegate.fabric.nativecalls.Abi.FidEp;
import io.tidegate.fabric.testing.LibfabricCondition;
import io.tidegate.fabric.testing.NeedsLibfabric;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a peer can do with registered memory, on {@code tcp}, which checks keys as hardware does. */
@NeedsLibfabric
class ExposedMemoryTest implements Completions.Sink {
    /** The place of {@code write} in {@code fi_ops_rma}, which the product never calls. */
    private static final int WRITE = 32;

    private static final long SECRET = 0x5ec2e7;

    private final ByteBuffer owned = ByteBuffer.allocateDirect(8).putLong(0, SECRET);
    private final ByteBuffer copy = ByteBuffer.allocateDirect(8);
    private final NativeBuffer contexts = new NativeBuffer(4 * OperationPoster.CONTEXT_BYTES);
    private final List<Boolean> outcomes = new ArrayList<>();
    private Endpoint owner;
    private Endpoint peer;
    private Region exposed;
    private Region target;
    private long ownerAddress;

    @BeforeEach
    void open() throws FabricException {
        owner = endpoint();
        peer = endpoint();
        ownerAddress = peer.insert(owner.name());
        exposed = owner.register(owned, Region.Use.EXPOSED);
        target = peer.register(copy, Region.Use.TARGET);
    }

    @AfterEach
    void close() {
        peer.close();
        owner.close();
    }

    @Test
    void theKeyAllowsReadingButNotWriting() throws Exception {
        assertThat(read(exposed.key())).isTrue();
        assertThat(copy.getLong(0)).isEqualTo(SECRET);
        Field handle = Endpoint.class.getDeclaredField("endpoint");
        handle.setAccessible(true);
        long endpoint = handle.getLong(peer);
        long write = Fids.function(endpoint, FidEp.RMA, WRITE);
        long from = target.address(0, 8);
        copy.putLong(0, -1);

        perform(() -> (int) Native.callCold(
                write, endpoint, from, 8, 0, ownerAddress, exposed.remoteAddress(), exposed.key(), context(), 0));
        // A write completes once it is sent, and the read that follows it ends only after the owner has seen it.
        read(exposed.key());

        assertThat(owned.getLong(0)).isEqualTo(SECRET);
    }

    @Test
    void aKeyThatIsNearlyRightReadsNothing() {
        assertThat(read(exposed.key() ^ 1)).isFalse();
        assertThat(copy.getLong(0)).isZero();
    }

    @Test
    void keysDifferInEveryBitAndBetweenEndpoints() throws FabricException {
        Set<Long> keys = new HashSet<>();
        long varied = 0;
        for (int i = 0; i < 64; i++) {
            long key = (i % 2 == 0 ? owner : peer)
                    .register(owned, Region.Use.EXPOSED)
                    .key();
            keys.add(key);
            varied |= key ^ exposed.key();
        }
        assertThat(keys).hasSize(64);
        assertThat(varied).isEqualTo(Endpoint.keyFrom(-1, owner.traits().keyBytes()));
        assertThat(Long.bitCount(varied)).isGreaterThanOrEqualTo(32);
    }

    @Override
    public void completed(long context, long length) {
        outcomes.add(true);
    }

    @Override
    public void failed(long context, String cause) {
        outcomes.add(false);
    }

    private boolean read(long key) {
        OperationPoster transfers = peer.transfers();
        return perform(() -> transfers.read(target, 0, 8, ownerAddress, exposed.remoteAddress(), key, context()));
    }

    private long context() {
        return contexts.address + (long) outcomes.size() * OperationPoster.CONTEXT_BYTES;
    }

    /** Posts an operation, and returns whether it succeeded. */
    private boolean perform(IntSupplier post) {
        int before = outcomes.size();
        pollUntil(() -> post.getAsInt() == 0);
        pollUntil(() -> outcomes.size() > before);
        return outcomes.get(before);
    }

    private void pollUntil(Callable<Boolean> done) {
        await().atMost(Duration.ofSeconds(30))
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .until(() -> {
                    owner.completions().poll(this);
                    peer.completions().poll(this);
                    return done.call();
                });
    }

    private static Endpoint endpoint() throws FabricException {
        Libfabric library = Libfabric.load(LibfabricCondition.library());
        try (InfoList answers = library.find("tcp", "127.0.0.1", null)) {
            return Endpoint.open(answers.all().get(0), Set.of());
        }
    }
}
