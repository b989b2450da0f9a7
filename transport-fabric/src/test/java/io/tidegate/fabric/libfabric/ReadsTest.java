package io.tidegate.fabric.libfabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.fabric.libfabric.Rig.Fetch;
import io.tidegate.fabric.libfabric.Rig.Pair;
import io.tidegate.fabric.nativecalls.Endpoint;
import io.tidegate.fabric.nativecalls.MemoryRules;
import io.tidegate.fabric.provider.Exposure;
import io.tidegate.fabric.provider.Guard;
import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.spi.Segment;
import io.tidegate.spi.Slab;
import io.tidegate.spi.UnavailableException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

@NeedsLibfabric
class ReadsTest {
    private final Rig rig = new Rig();

    @AfterEach
    void close() {
        rig.close();
    }

    @OnEachProvider
    void aReadCopiesExactlyItsBytes(String name) throws Exception {
        Pair pair = rig.connect(name);
        for (int length : new int[] {1, 4097, 9 << 20}) {
            assertCopies(pair, length);
        }
    }

    @OnEachProvider
    void theEndThatHeardFirstCanRead(String name) throws Exception {
        Pair pair = rig.connect(name);
        rig.send(pair.far(), 16);
        rig.deliver(pair.far(), pair.near());

        assertCopies(pair, 8);
    }

    @OnEachProvider
    void readsAndMessagesWorkWithLocalRegistrationAndProviderKeys(String name) throws Exception {
        // Virtual addresses cannot be imposed through ofi_rxm, and shm has them of its own accord.
        rig.imposed = new MemoryRules(true, false, true, false);
        OfiProvider reader = rig.provider(name);
        Pair pair = rig.connect(reader, rig.provider(name));
        rig.send(pair.near(), 10_000);
        rig.deliver(pair.near(), pair.far());

        assertCopies(pair, 1 << 20);
        assertThat(Rig.port(reader).endpoint().registrations())
                .as("the guards, the receive pool, the send ring, the landing buffer and the target")
                .isEqualTo(5);
    }

    /** tcp cannot bind regions, so its refusal shows both that one is bound and how a failure is worded. */
    @Test
    void aFailedRegistrationNamesTheCallAndTheSize() {
        rig.imposed = new MemoryRules(true, false, false, true);

        assertThatThrownBy(() -> rig.connect("tcp"))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContainingAll("fi_mr_bind", "4096 bytes");
    }

    private void assertCopies(Pair pair, int length) throws Exception {
        var source = new Segment(rig.slab(length + 100), 33, length);
        var target = new Segment(rig.slab(length + 100), 7, length);
        byte after = target.slab().buffer().get(7 + length);
        Exposure exposure = pair.far().lane.register(source);
        var read = new Fetch(exposure.address(), exposure.key(), target);
        pair.near().lane.read(read);

        rig.until(read.outcome()::isDone);
        exposure.release();
        assertThat(read.outcome().get()).isNull();
        assertThat(target.view().mismatch(source.view())).isEqualTo(-1);
        assertThat(target.slab().buffer().get(7 + length)).isEqualTo(after);
    }

    @OnEachProvider
    void moreReadsThanTheProviderQueuesAllComplete(String name) throws Exception {
        Pair pair = rig.connect(name);
        int count = 5000;
        Slab source = rig.slab(8 * count);
        Slab target = rig.slab(8 * count);
        Exposure exposure = pair.far().lane.register(new Segment(source, 0, 8 * count));
        List<Fetch> reads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            reads.add(new Fetch(exposure.address() + 8L * i, exposure.key(), new Segment(target, 8 * i, 8)));
            pair.near().lane.read(reads.get(i));
        }

        reads.forEach(read -> rig.until(read.outcome()::isDone));
        assertThat(target.buffer().mismatch(source.buffer())).isEqualTo(-1);
    }

    @OnEachProvider
    void theGuardOfALaneThatHasClosedNeverReadsAsBefore(String name) throws Exception {
        OfiProvider owner = rig.provider(name);
        Pair pair = rig.connect(rig.provider(name), owner);
        Pair other = rig.connect(rig.provider(name), owner);
        Guard guard = pair.far().lane.guard();
        assertThat(read(pair.near(), guard)).isEqualTo(guard.value());

        rig.close(pair.far());

        assertThat(read(other.near(), guard)).isNotEqualTo(guard.value());
    }

    private long read(End reader, Guard guard) throws Exception {
        var read = new Fetch(guard.address(), guard.key(), new Segment(rig.slab(8), 0, 8));
        reader.lane.read(read);
        rig.until(read.outcome()::isDone);
        assertThat(read.outcome().get()).isNull();
        return read.target().view().order(ByteOrder.LITTLE_ENDIAN).getLong(0);
    }

    /** Not on shm, which does not report a wrong key. */
    @Test
    void aReadOfWhatWasNeverExposedFailsThatReadAndEndsTheConnection() throws Exception {
        Pair pair = rig.connect("tcp");
        var read = new Fetch(8, 12345, new Segment(rig.slab(8192), 0, 8192));
        pair.near().lane.read(read);

        rig.until(read.outcome()::isDone);
        assertThat(pair.near().failure)
                .as("never only the event, as the peer may have died")
                .isNotNull();
        assertThat(read.outcome().get()).contains("tcp", "a read of 8192 bytes");
    }

    @OnEachProvider
    void aReadAfterCloseFails(String name) throws Exception {
        Pair pair = rig.connect(name);
        rig.close(pair.near());
        var read = new Fetch(0, 0, new Segment(rig.slab(8), 0, 8));
        pair.near().lane.read(read);

        assertThat(read.outcome()).isCompletedWithValue("the connection has ended");
    }

    /** The read is longer than the sockets hold, so it stays half answered once its owner stops. */
    @Test
    void closingInTheMiddleOfAReadFromAStoppedPeerIsSafe() throws Exception {
        OfiProvider reader = rig.provider("tcp");
        OfiProvider owner = rig.provider("tcp");
        Fetch read = halfAnsweredRead(rig.connect(reader, owner));
        rig.running.remove(owner);

        reader.close();
        assertThat(read.outcome()).isNotDone();
    }

    @Test
    void closingInTheMiddleOfAReadFromALivePeerFreesTheEndpoint() throws Exception {
        OfiProvider reader = rig.provider("tcp");
        Pair pair = rig.connect(reader, rig.provider("tcp"));
        Endpoint endpoint = Rig.port(reader).endpoint();
        pair.near().lane.register(new Segment(rig.slab(64), 0, 64));
        halfAnsweredRead(pair);
        rig.running.remove(reader);

        CompletableFuture<Void> closing = CompletableFuture.runAsync(reader::close);
        rig.until(closing::isDone);
        closing.get();
        assertThat(endpoint.registrations()).isZero();
    }

    private Fetch halfAnsweredRead(Pair pair) throws Exception {
        int length = 64 << 20;
        Slab source = rig.slab(length);
        var target = new Slab(ByteBuffer.allocateDirect(length));
        Exposure exposure = pair.far().lane.register(new Segment(source, 0, length));
        var read = new Fetch(exposure.address(), exposure.key(), new Segment(target, 0, length));
        pair.near().lane.read(read);
        rig.until(() -> target.buffer().getLong(0) != 0);
        assertThat(read.outcome()).isNotDone();
        return read;
    }

    @OnEachProvider
    void registrationsAreSharedBoundedAndEndWithTheirSlab(String name) throws Exception {
        OfiProvider owner = rig.provider(name);
        End end = rig.connect(owner, rig.provider(name)).near();
        Endpoint endpoint = Rig.port(owner).endpoint();
        int own = endpoint.registrations();
        Slab inUse = rig.slab(64);
        Exposure held = end.lane.register(new Segment(inUse, 0, 8));
        List<Slab> slabs = new ArrayList<>();
        for (int i = 0; i < 2 * Registrations.LIMIT; i++) {
            slabs.add(rig.slab(64));
            Exposure other = end.lane.register(new Segment(slabs.get(i), 0, 64));
            assertThat(Math.abs(other.key() - held.key())).isGreaterThan(1 << 20);
            other.release();
        }
        assertThat(endpoint.registrations()).isEqualTo(own + Registrations.LIMIT);

        Exposure again = end.lane.register(new Segment(inUse, 16, 8));
        assertThat(again.key()).isEqualTo(held.key());
        assertThat(again.address()).isEqualTo(held.address() + 16);
        again.release();
        slabs.forEach(Slab::retire);
        inUse.retire();
        assertThat(endpoint.registrations()).isEqualTo(own + 1);
        held.release();
        assertThat(endpoint.registrations()).isEqualTo(own);
    }
}
