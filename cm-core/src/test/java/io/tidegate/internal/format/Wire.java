package io.tidegate.internal.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.Format;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Takes an event and its format through their bytes, as a connection would. */
public final class Wire {
    private Wire() {}

    public static <T> T send(Object event, Class<T> as) {
        Format sent = encoder(event).formatOf(event);
        ByteBuffer formatBytes = buffer(Codecs.toBytes(sent));
        Format format = Codecs.readFormat(formatBytes, 0, formatBytes.limit());
        assertThat(format).isEqualTo(sent);
        List<Block> blocks = new ArrayList<>();
        ByteBuffer bytes = buffer(bytes(event, blocks));
        return Codecs.decoder(format, as).decode(bytes, 0, bytes.limit(), blocks);
    }

    static byte[] bytes(Object event, List<Block> blocks) {
        Encoder<Object> encoder = encoder(event);
        byte[] bytes = new byte[(int) encoder.sizeOf(event)];
        ByteBuffer out = buffer(new byte[3 + bytes.length]);
        assertThat(encoder.encode(event, out, 3, out.limit(), blocks)).isEqualTo(out.limit());
        assertThat(out.position()).isZero();
        out.get(3, bytes);
        return bytes;
    }

    @SuppressWarnings("unchecked")
    static Encoder<Object> encoder(Object event) {
        return Codecs.encoder((Class<Object>) event.getClass());
    }

    static ByteBuffer buffer(byte[] content) {
        return ByteBuffer.allocateDirect(content.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(0, content);
    }

    /** A codec only passes blocks along, so this one has an identity and nothing else. */
    static Block block() {
        return (Block) Proxy.newProxyInstance(
                Block.class.getClassLoader(),
                new Class<?>[] {Block.class},
                (self, method, arguments) -> switch (method.getName()) {
                    case "equals" -> self == arguments[0];
                    case "hashCode" -> System.identityHashCode(self);
                    case "toString" -> "block";
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }
}
