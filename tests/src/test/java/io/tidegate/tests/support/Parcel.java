package io.tidegate.tests.support;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ObjLongConsumer;

/**
 * An event that can be checked wherever it arrives. Each byte follows from the seed, its part and its position, and no
 * two parcels share a seed, so misplaced bytes and stale ones from a recycled buffer both show.
 */
public record Parcel(long seed, byte[] array, List<Block> blocks) {
    private static final AtomicLong SEEDS =
            new AtomicLong(ProcessHandle.current().pid() << 32);
    private static final long ODD = 0x9E37_79B9_7F4A_7C15L;

    /** Submits a new parcel, closes its blocks at once as a program may, and returns its sequence number. */
    public static long submit(ConnectionManager manager, Publication<Parcel> publication, Shape shape) {
        var parcel = new Parcel(SEEDS.incrementAndGet(), new byte[shape.array()], new ArrayList<>());
        try {
            shape.blocks().forEach(bytes -> parcel.blocks.add(manager.allocate(bytes)));
            parcel.forEachPart(Parcel::fill);
            return publication.submit(parcel);
        } finally {
            parcel.blocks.forEach(Block::close);
            // The publication must have taken its copy by now.
            Arrays.fill(parcel.array, (byte) 0);
        }
    }

    /** Checks every byte, and returns the shape. */
    public Shape verify() {
        forEachPart(this::verify);
        return new Shape(
                array.length, blocks.stream().map(block -> (int) block.length()).toList());
    }

    private void forEachPart(ObjLongConsumer<ByteBuffer> action) {
        long part = seed << 10;
        action.accept(ByteBuffer.wrap(array).order(ByteOrder.LITTLE_ENDIAN), mix(part));
        for (Block block : blocks) {
            for (ByteBuffer buffer : block.buffers()) {
                action.accept(buffer, mix(++part));
            }
        }
    }

    private static long mix(long part) {
        return new SplittableRandom(part).nextLong();
    }

    private static void fill(ByteBuffer target, long first) {
        var expected = new Filler(first, target.limit());
        for (int at = 0; at < target.limit(); at += Filler.STRIDE) {
            target.put(at, expected.next(), 0, Math.min(Filler.STRIDE, target.limit() - at));
        }
    }

    private void verify(ByteBuffer actual, long first) {
        var expected = new Filler(first, actual.limit());
        for (int at = 0; at < actual.limit(); at += Filler.STRIDE) {
            int length = Math.min(Filler.STRIDE, actual.limit() - at);
            int wrong = actual.slice(at, length).mismatch(ByteBuffer.wrap(expected.next(), 0, length));
            if (wrong >= 0) {
                throw new AssertionError("byte " + (at + wrong) + " of " + actual.limit() + " is wrong");
            }
        }
    }

    /** Makes a part's bytes a stride at a time, so that they are copied and compared in bulk. One thread owns it. */
    private static final class Filler {
        static final int STRIDE = 32 * 1024;

        private final long[] words;
        private final ByteBuffer bytes;
        private long word;

        Filler(long first, int length) {
            word = first;
            words = new long[(Math.min(length, STRIDE) + 7) / 8];
            bytes = ByteBuffer.allocate(8 * words.length).order(ByteOrder.LITTLE_ENDIAN);
        }

        byte[] next() {
            for (int i = 0; i < words.length; i++) {
                words[i] = word += ODD;
            }
            bytes.asLongBuffer().put(words);
            return bytes.array();
        }
    }
}
