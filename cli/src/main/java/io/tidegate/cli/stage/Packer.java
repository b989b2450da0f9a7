package io.tidegate.cli.stage;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.stage.Wire.Action;
import io.tidegate.cli.stage.Wire.Batch;
import io.tidegate.cli.stage.Wire.Piece;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/** Reads files into blocks: many small ones into one, a large one into many. The sender's thread owns it. */
final class Packer implements Shipper {
    private static final int PIECES = 512;

    /** Reading in steps lets the checksum find the bytes still in the cache. */
    private static final int STEP = 256 << 10;

    private record Plan(SourceFile source, Action action, long offset, int length) {
        int inBlock() {
            return action == Action.DATA ? length : 0;
        }
    }

    private final ConnectionManager manager;
    private final Consumer<Batch> out;
    private final int blockBytes;
    private final Totals totals;
    private final List<Plan> plans = new ArrayList<>();
    private final Omissions omissions;
    private int planned;

    Packer(ConnectionManager manager, Consumer<Batch> out, int blockBytes, Totals totals, Omissions omissions) {
        this.manager = manager;
        this.out = out;
        this.blockBytes = blockBytes;
        this.totals = totals;
        this.omissions = omissions;
    }

    /** The last bytes may wait for {@link #flush}. */
    @Override
    public void send(SourceFile source, long from, long to) {
        long offset = from;
        do {
            int length = (int) Math.min(blockBytes, to - offset);
            if (planned + length > blockBytes) {
                flush();
            }
            add(new Plan(source, Action.DATA, offset, length));
            offset += length;
        } while (offset < to && !source.dropped);
    }

    @Override
    public void reuse(SourceFile source, long from, long to) {
        add(new Plan(source, Action.COPY, from, (int) (to - from)));
    }

    @Override
    public void keep(SourceFile source) {
        totals.identicalFiles++;
        totals.addFile(source.stat.size());
        add(new Plan(source, Action.KEEP, 0, 0));
    }

    @Override
    public void drop(SourceFile source, IOException cause) {
        fail(source, cause);
        add(new Plan(source, Action.DROP, 0, 0));
    }

    @Override
    public void different(SourceFile source) {
        add(new Plan(source, Action.DIFFERENT, 0, 0));
    }

    @Override
    public void flush() {
        if (plans.isEmpty()) {
            return;
        }
        try (Block block = planned == 0 ? null : manager.allocate(planned)) {
            ByteBuffer view = block == null ? ByteBuffer.allocate(0) : block.unclearedBuffers()[0];
            var pieces = new ArrayList<Piece>(plans.size());
            int at = 0;
            for (Plan plan : plans) {
                // Nothing may follow a file's DROP, and what was not read over holds an earlier block's bytes.
                if (!plan.source().dropped) {
                    pieces.add(fill(plan, view.slice(at, plan.inBlock())));
                    at += plan.inBlock();
                }
            }
            view.slice(at, planned - at).put(new byte[planned - at]);
            Piece only = pieces.size() == 1 && at == blockBytes ? pieces.get(0) : null;
            if (only != null && only.action() == Action.DATA && Holes.isAllZero(view.slice(0, at))) {
                totals.transferredBytes -= at;
                out.accept(new Batch(
                        List.of(), List.of(new Piece(only.file(), Action.ZEROS, only.offset(), at, 0)), null));
            } else {
                out.accept(new Batch(List.of(), pieces, block));
            }
        }
        plans.clear();
        planned = 0;
    }

    private void add(Plan plan) {
        plans.add(plan);
        planned += plan.inBlock();
        if (planned == blockBytes || plans.size() == PIECES) {
            flush();
        }
    }

    private Piece fill(Plan plan, ByteBuffer target) {
        SourceFile source = plan.source();
        if (plan.action() == Action.COPY) {
            totals.reusedBytes += plan.length();
            if (plan.offset() + plan.length() == source.stat.size()) {
                totals.addFile(source.stat.size());
            }
            return new Piece(source.number, Action.COPY, plan.offset(), plan.length(), 0);
        } else if (plan.action() != Action.DATA) {
            return new Piece(source.number, plan.action(), 0, 0, 0);
        }
        var crc = new CRC32C();
        boolean last = plan.offset() + plan.length() == source.stat.size();
        try (FileChannel file = source.open()) {
            for (int at = 0; at < plan.length(); at = target.position()) {
                if (file.read(target.limit(Math.min(plan.length(), at + STEP)), plan.offset() + at) < 0) {
                    throw source.wrongLength();
                }
                crc.update(target.flip().position(at));
            }
            if (last) {
                source.checkNothingFollows(file);
            }
            source.checkUnchanged();
        } catch (IOException e) {
            fail(source, e);
            source.dropped = true; // What was not read over holds an earlier block's bytes.
            target.clear().put(new byte[plan.length()]);
            return new Piece(source.number, Action.DROP, 0, plan.length(), 0);
        }
        totals.transferredBytes += plan.length();
        if (last) {
            totals.addFile(source.stat.size());
        }
        return new Piece(source.number, Action.DATA, plan.offset(), plan.length(), (int) crc.getValue());
    }

    private void fail(SourceFile source, IOException cause) {
        omissions.cannotSend(source.path, Messages.reason(cause));
    }
}
