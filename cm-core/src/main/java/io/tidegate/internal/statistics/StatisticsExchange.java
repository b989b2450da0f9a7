package io.tidegate.internal.statistics;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.util.function.BiConsumer;
import java.util.function.Function;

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
    private static final int PASSED_ON_LIMIT = 64;

    private final Loop loop;
    private final PeerConnection connection;
    private final Function<Boolean, Figures> figures;
    private final BiConsumer<String, CompletableFuture<Statistics>> others;
    private final Map<Long, Question> asked = new HashMap<>();

    /** The peer's questions. The first is being answered. */
    private final Queue<Owed> owed = new ArrayDeque<>();
    /** How many of its questions have been passed on, and are not answered. */
    private int passedOn;

    private long lastId;

    /** {@code whole} if the peer asks for another, which is to be told of this connection too. */
    private record Owed(long id, boolean whole) {}

    private static final class Question {
        final CompletableFuture<Statistics> answer;

        final List<AttrList> rows = new ArrayList<>();
        long bytes;

        Question(CompletableFuture<Statistics> answer) {
            this.answer = answer;
        }
    }

    /**
     * Makes the exchange of a new connection.
     *
     * @param figures takes this manager's, with or without this connection
     * @param others asks the peer with an id for its own
     */
    public StatisticsExchange(
            Loop loop,
            PeerConnection connection,
            Function<Boolean, Figures> figures,
            BiConsumer<String, CompletableFuture<Statistics>> others) {
        this.others = others;
        this.loop = loop;
        this.connection = connection;
        this.figures = figures;
    }

    /** Asks for the statistics of the peer; or if an id is given, of that one of its own peers. */
    public void ask(String whose, CompletableFuture<Statistics> answer) {
        send(FrameType.REPORT, register(answer), whose.getBytes(UTF_8));
    }

    /** Asks for the peer's statistics, to pass them on. */
    public void askForAnother(CompletableFuture<Statistics> answer) {
        connection.writer().sendNumber(FrameType.REPORT, FrameType.WHOLE, 0, register(answer));
    }

    private long register(CompletableFuture<Statistics> answer) {
        asked.values().removeIf(question -> question.answer.isDone()); // their callers have given up
        asked.put(++lastId, new Question(answer));
        return lastId;
    }

    @Override
    public void control(Frame frame) {
        long id = frame.number(0);
        if (frame.type() == FrameType.REPORT && frame.bytesAfter(1).hasRemaining()) {
            passOn(id, UTF_8.decode(frame.bytesAfter(1)).toString());
            return;
        } else if (frame.type() == FrameType.REPORT) {
            owe(new Owed(id, frame.has(FrameType.WHOLE)));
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
        } else if (frame.has(FrameType.UNREACHED)) {
            question.answer.completeExceptionally(
                    new PeerLostException(
                            connection.who()
                                    + " keeps no statistics, as in Python; or it has no connection to that peer, or is asked too much at once"));
            asked.remove(id);
        } else { // If they cannot be read, the connection ends, and that fails the question.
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

    /** It does not wait in line, as a peer that is stopped answers only with its loss. */
    @SuppressWarnings("FutureReturnValueIgnored") // both outcomes are answered
    private void passOn(long id, String whose) {
        if (passedOn >= PASSED_ON_LIMIT) {
            connection.writer().sendNumber(FrameType.REPORTED, FrameType.UNREACHED, 0, id);
            return;
        }
        passedOn++;
        var answer = new CompletableFuture<Statistics>();
        answer.whenComplete((theirs, failure) -> {
            if (failure == null) {
                answer(id, (Figures) theirs, () -> passedOn--);
            } else {
                passedOn--;
                connection.writer().sendNumber(FrameType.REPORTED, FrameType.UNREACHED, 0, id);
            }
        });
        others.accept(whose, answer);
    }

    private void owe(Owed question) {
        if (owed.size() >= QUESTION_LIMIT) {
            throw new ProtocolException("it has asked for statistics " + owed.size() + " times at once");
        }
        owed.add(question);
        if (owed.size() == 1) {
            // Not now: a link may be in the middle of a call that holds a lock which the figures need.
            loop.execute(this::answerFirst);
        }
    }

    private void answerFirst() {
        if (!connection.isOpen()) {
            return;
        }
        answer(owed.element().id, figures.apply(owed.element().whole), this::answered);
    }

    private void answer(long id, Figures now, Runnable then) {
        Helpers.run(() -> {
            try {
                Rows.write(now, row -> send(FrameType.ROW, id, row.toBytes()));
                connection.writer().sendNumber(FrameType.REPORTED, 0, id);
            } finally {
                loop.execute(then);
            }
        });
    }

    private void answered() {
        owed.remove();
        if (!owed.isEmpty()) {
            answerFirst();
        }
    }

    private void send(int type, long id, byte[] bytes) {
        ByteBuffer payload = ByteBuffer.allocate(Long.BYTES + bytes.length).order(ByteOrder.LITTLE_ENDIAN);
        connection.send(type, 0, payload.putLong(id).put(bytes).flip());
    }
}
