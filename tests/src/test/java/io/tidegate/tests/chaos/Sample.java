package io.tidegate.tests.chaos;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.zip.CRC32C;

/** An event of random size and content, which names the run that published it and its sequence there. */
public record Sample(String run, long sequence, byte[] array, List<Block> blocks) implements AutoCloseable {
    /** Most are small; some lie about the piggyback limit, and some are pulled in several chunks. */
    static Sample draw(String run, long sequence, SplittableRandom random, ConnectionManager manager) {
        int lot = random.nextInt(100);
        List<Block> blocks = new ArrayList<>();
        for (int count = lot < 6 ? 1 + random.nextInt(2) : 0; count > 0; count--) {
            byte[] content = bytes(random, lot == 0 ? 1_200_000 : 100_000);
            Block block = manager.allocate(content.length);
            block.put(0, content);
            blocks.add(block);
        }
        return new Sample(run, sequence, bytes(random, lot >= 94 ? 70_000 : 600), blocks);
    }

    /** One that takes no send memory. */
    static Sample empty(String run, long sequence) {
        return new Sample(run, sequence, new byte[0], List.of());
    }

    private static byte[] bytes(SplittableRandom random, int bound) {
        var bytes = new byte[random.nextInt(bound)];
        random.nextBytes(bytes);
        return bytes;
    }

    /** The length of each part, and a checksum of all. */
    String digest() {
        var sum = new CRC32C();
        var text = new StringBuilder().append(array.length);
        sum.update(array);
        for (Block block : blocks) {
            text.append('+').append(block.length());
            for (ByteBuffer buffer : block.buffers()) {
                sum.update(buffer);
            }
        }
        return text + "/" + Long.toHexString(sum.getValue());
    }

    @Override
    public void close() {
        blocks.forEach(Block::close);
    }
}
