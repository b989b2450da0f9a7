package io.tidegate.evpath.record;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.FormatException;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.layout.Layout;
import io.tidegate.evpath.layout.RecordLayouts;
import io.tidegate.evpath.wire.Frames;
import io.tidegate.mapping.Alias;
import io.tidegate.mapping.Default;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RecordReaderTest {
    record Sent(String symbol, Double price, boolean firm) {}

    private static <F extends Record, T> T send(F event, Class<F> from, Class<T> to) {
        Layout layout = RecordLayouts.of(from, from.getSimpleName());
        ByteBuffer frame = new RecordWriter<>(layout, from).event(0, event, AttrList.empty());
        return new RecordReader<>(layout, to).read(frame.position(Frames.recordOffset(new byte[0])));
    }

    @Test
    void aPrimitiveThatTheStructLacksOrHoldsAsANullPointerIsAnError() {
        record Renamed(String symbol, double px) {}
        record Unboxed(double price) {}
        assertThatThrownBy(() -> send(new Sent("A", 1.5, true), Sent.class, Renamed.class))
                .isInstanceOf(FormatException.class)
                .hasMessageContainingAll("'Renamed.px'", "@Default", "@Alias");
        assertThatThrownBy(() -> send(new Sent("A", null, true), Sent.class, Unboxed.class))
                .hasMessageContaining("'Unboxed.price' is null");
    }

    @Test
    void anAliasAlsoSettlesWhatACIntegerIs() {
        record Read(
                @Alias("firm") boolean binding,
                @Default("-1") double price) {}
        assertThat(send(new Sent("A", null, true), Sent.class, Read.class)).isEqualTo(new Read(true, -1));
    }

    @Test
    void recursiveGenericAndOptionalComponentsAreStructsAndPointers() {
        record Box<T>(T content) {}
        record Node(Box<String> name, Box<Long> size, Optional<LocalDate> due, Node next, List<Node> children) {}
        var leaf = new Node(new Box<>("b"), new Box<>(2L), Optional.empty(), null, List.of());
        var root = new Node(new Box<>("a"), new Box<>(1L), Optional.of(LocalDate.EPOCH), leaf, List.of(leaf));
        assertThat(send(root, Node.class, Node.class)).isEqualTo(root);
    }
}
