package io.tidegate.tests.streams;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Publication;
import io.tidegate.SubscriberStatistics;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/** A publication of items, each numbered as its sequence should be. One thread at a time submits. */
final class Source {
    static final String STREAM = "items";

    final ConnectionManager manager;
    final Publication<?> publication;
    private final Publication<Item> items;
    private final Publication<Item.Plain> plain;
    private final Cargo usual;
    private long last;

    /** One of the ways to submit. */
    private interface Call {
        <T> long submit(Publication<T> publication, T event);
    }

    Source(ConnectionManager manager, Cargo usual) {
        this(manager, STREAM, usual, "");
    }

    Source(ConnectionManager manager, String stream, Cargo usual, String settings) {
        this.manager = manager;
        this.usual = usual;
        AttrList all = AttrList.parse(settings);
        items = usual == Cargo.BLOCK ? manager.publish(stream, Item.class, all) : null;
        plain = usual == Cargo.BLOCK ? null : manager.publish(stream, Item.Plain.class, all);
        publication = usual == Cargo.BLOCK ? items : plain;
    }

    /** Returns a manager on the rig's route, for which {@link Cargo#LARGE_BYTES} is large. */
    static ConnectionManager manager(Rig rig, String settings) {
        return rig.manager(AttrList.parse(Cargo.LOW_LIMIT).merge(rig.route.settings(settings)));
    }

    static List<Long> numbers(long first, long last) {
        return LongStream.rangeClosed(first, last).boxed().toList();
    }

    long last() {
        return last;
    }

    void submit(int count) {
        for (int i = 0; i < count; i++) {
            submit(PATIENCE);
        }
    }

    void submit(Duration timeout) {
        assertThat(send(usual, new Call() {
                    @Override
                    public <T> long submit(Publication<T> publication, T event) {
                        return publication.submit(event, timeout);
                    }
                }))
                .isTrue();
    }

    boolean trySubmit() {
        return trySubmit(usual);
    }

    boolean trySubmit(Cargo cargo) {
        return send(cargo, Publication::trySubmit);
    }

    /** Submits until there is no room. Nobody may be taking events. */
    void fill() {
        for (int i = 0; trySubmit(); i++) {
            assertThat(i).as("events taken by a queue that should be full").isLessThan(100_000);
        }
    }

    void awaitHandled() {
        publication.awaitHandled(last, PATIENCE);
    }

    /** Returns the account of the only subscriber or group. */
    SubscriberStatistics account() {
        List<SubscriberStatistics> all = publication.statistics();
        assertThat(all).hasSize(1);
        return all.get(0);
    }

    private boolean send(Cargo cargo, Call call) {
        long number = last + 1;
        byte[] padding = Item.bytes(number, cargo == Cargo.ARRAY ? Cargo.LARGE_BYTES : Cargo.SMALL_BYTES);
        long sequence;
        try (Block body = cargo == Cargo.BLOCK ? manager.allocate(Cargo.LARGE_BYTES, PATIENCE) : null) {
            if (body != null) {
                body.put(0, Item.bytes(number, Cargo.LARGE_BYTES));
            }
            sequence = items != null
                    ? call.submit(items, new Item(number, padding, body))
                    : call.submit(plain, new Item.Plain(number, padding));
        }
        assertThat(sequence).as("sequence number").isIn(0L, number);
        last = Math.max(last, sequence);
        return sequence != 0;
    }
}
