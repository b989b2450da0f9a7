package io.tidegate.internal.statistics;

import io.tidegate.PeerLostException;
import io.tidegate.Statistics;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.internal.connection.PeerConnection;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.task.Helpers;
import io.tidegate.internal.wire.Frame;
import io.tidegate.internal.wire.FrameHandler;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * The questions about statistics on one connection, in both directions. It belongs to the loop, which only takes the
 * figures: a helper thread encodes and sends them, one answer at a time.
 */
public final class StatisticsExchange implements FrameHandler {
    /** The most that the rows of an answer may take, and so the most that a peer can make this end keep. */
    private static final long ANSWER_LIMIT = 64L << 20;

    /** What a row takes in the heap, however short it is. */
    private static final int ROW_CHARGE = 256;

    private static final int QUESTION_LIMIT = 1 << 16;

    private final Loop loop;
    private final PeerConnection connection;
    private final Supplier<Figures> figures;
    private final Map<Long, Question> asked = new HashMap<>();

    /** The peer's questions. The first is being answered. */
    private final Queue<Long> owed = new ArrayDeque<>();

    private long lastId;

    private static final class Question {
        final CompletableFuture<Statistics> answer;

        final List<AttrList> rows = new ArrayList<>();
        long bytes;

        Question(CompletableFuture<Statistics> answer) {
            this.answer = answer;
        }
    }

    public StatisticsExchange(Loop loop, PeerConnection connection, Supplier<Figures> figures) {
        this.loop = loop;
        this.connection = connection;
        this.figures = figures;
    }

    public void ask(CompletableFuture<Statistics> answer) {
        asked.values().removeIf(question -> question.answer.isDone()); // their callers have given up
        long id = ++lastId;
        asked.put(id, new Question(answer));
        connection.writer().sendNumber(FrameType.REPORT, 0, id);
    }

    @Override
    public void control(Frame frame) {
        long id = frame.number(0);
        if (frame.type() == FrameType.REPORT) {
            owe(id);
            return;
        }
        if (id < 1 || id > lastId) {
            throw new ProtocolException("it sent statistics " + id + ", which nobody asked for");
        }
        Question question = asked.get(id);
        if (question == null || question.answer.isDone()) {
            asked.remove(id);
            return; // too late
        }
        if (frame.type() == FrameType.ROW) {
            ByteBuffer row = frame.bytesAfter(1);
            question.bytes += ROW_CHARGE + row.remaining();
            if (question.bytes > ANSWER_LIMIT) {
                throw new ProtocolException("its statistics take over " + Units.formatSize(ANSWER_LIMIT));
            }
            question.rows.add(AttrList.readFrom(row));
        } else {
            // If they cannot be read, the connection ends, and that fails the question.
            question.answer.complete(Rows.read(question.rows));

            asked.remove(id);
        }
    }

    @Override
    public void closed(String reason) {
        for (Question question : asked.values()) {

            question.answer.completeExceptionally(new PeerLostException("lost " + connection.who() + ": " + reason));
        }
        asked.clear();
    }

    private void owe(long id) {
        if (owed.size() >= QUESTION_LIMIT) {
            throw new ProtocolException("it has asked for statistics " + owed.size() + " times at once");
        }
        owed.add(id);
        if (owed.size() == 1) {
            // Not now: a link may be in the middle of a call that holds a lock which the figures need.
            loop.execute(this::answerFirst);
        }
    }

    private void answerFirst() {
        if (!connection.isOpen()) {
            return;
        }
        long id = owed.element();
        Figures now = figures.get();
        Helpers.run(() -> {
            try {
                Rows.write(now, row -> send(id, row));
                connection.writer().sendNumber(FrameType.REPORTED, 0, id);
            } finally {
                loop.execute(this::answered);
            }
        });
    }

    private void answered() {
        owed.remove();
        if (!owed.isEmpty()) {
            answerFirst();
        }
    }

    private void send(long id, AttrList row) {
        byte[] bytes = row.toBytes();
        ByteBuffer payload = ByteBuffer.allocate(Long.BYTES + bytes.length).order(ByteOrder.LITTLE_ENDIAN);
        connection.send(FrameType.ROW, 0, payload.putLong(id).put(bytes).flip());
    }
}
