package io.tidegate.arrays;

import com.fasterxml.jackson.core.JsonGenerator;
import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;

/** One array of a Zarr group: a selection of a variable, after a first axis of steps. Immutable. */
final class ZarrArray {
    static final String STEP = "step";

    private static final String FILL = "_FillValue";
    private static final long CHUNK_BYTES = 8L << 20;

    final Variable variable;
    final Slabs chunks;
    private final Box selection;
    private final int[] keptAxes;
    private final List<String> dimensions = new ArrayList<>(List.of(STEP));

    /** {@code axesByName} has the group's dimensions so far. One that is selected differently here gets a name of its own. */
    ZarrArray(Variable variable, Slicing slicing, Map<String, List<Long>> axesByName) {
        String name = variable.name();
        if (name.matches("(?s)\\.+|__.*|zarr\\.json.*|.*[/\\\\].*")) {
            throw new IllegalArgumentException(
                    "Zarr allows no array named " + name + "; rename that variable, or select others");
        }
        this.variable = variable;
        selection = slicing.of(variable);
        keptAxes = IntStream.range(0, selection.count.length)
                .filter(slicing::keeps)
                .toArray();
        chunks = new Slabs(
                selection.count, Order.C, CHUNK_BYTES / variable.type().bytes());
        for (int axis : keptAxes) {
            List<Long> indexes = List.of(selection.start[axis], selection.count[axis], selection.stride[axis]);
            String dimension = variable.dimensions().isEmpty()
                    ? name + "_" + axis
                    : variable.dimensions().get(axis);
            while (dimensions.contains(dimension)
                    || !axesByName.computeIfAbsent(dimension, unused -> indexes).equals(indexes)) {
                dimension = name + "_" + dimension;
            }
            dimensions.add(dimension);
        }
    }

    /** Pulls one chunk of a step, and writes it as that of the {@code index}th step. */
    void writeChunk(Path group, long index, Step step, long number) throws IOException {
        Box chunk = chunks.get(number);
        long[] start = IntStream.range(0, chunk.start.length)
                .mapToLong(axis -> selection.start[axis] + chunk.start[axis] * selection.stride[axis])
                .toArray();
        Object cells = variable.type().newArray((int) chunk.cells());
        step.get(variable.name(), Box.of(start, chunk.count, selection.stride), cells);
        writeChunk(group, index, chunk, cells);
    }

    /** A chunk at the edge is stored at full size, and a checksum follows. */
    void writeChunk(Path group, long index, Box chunk, Object cells) throws IOException {
        int length = (int) Box.whole(chunks.shape).cells() * variable.type().bytes();
        ByteBuffer bytes = ByteBuffer.allocate(length + Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        variable.type().encode(cells, bytes);
        var crc = new CRC32C();
        crc.update(bytes.array(), 0, length);
        bytes.putInt(length, (int) crc.getValue());
        String key = IntStream.of(keptAxes)
                .mapToObj(axis -> "/" + chunk.start[axis] / chunks.shape[axis])
                .collect(Collectors.joining());
        Path file = group.resolve(variable.name()).resolve("c/" + index + key);
        ZarrGroup.write(file, bytes.array());
        // A chunk that a crash took out of its folder would read as the fill value.
        for (Path parent = file.getParent(); parent != null && parent.startsWith(group); parent = parent.getParent()) {
            try (FileChannel entries = FileChannel.open(parent)) {
                entries.force(true);
            }
        }
    }

    void describe(JsonGenerator json, long steps) throws IOException {
        ElementType type = variable.type();
        int bits = Byte.SIZE * type.bytes();
        json.writeStartObject();
        json.writeNumberField("zarr_format", 3);
        json.writeStringField("node_type", "array");
        json.writeStringField(
                "data_type",
                switch (type.kind) {
                    case 'b' -> "bool";
                    case 'i' -> "int" + bits;
                    case 'u' -> "uint" + bits;
                    default -> "float" + bits;
                });
        raw(json, "shape", lengths(steps, selection.count));
        raw(
                json,
                "chunk_grid",
                "{\"name\":\"regular\",\"configuration\":{\"chunk_shape\":" + lengths(1, chunks.shape) + "}}");
        raw(json, "chunk_key_encoding", "{\"name\":\"default\",\"configuration\":{\"separator\":\"/\"}}");
        raw(json, "fill_value", type.kind == 'f' ? "\"NaN\"" : type.kind == 'b' ? "false" : "0");
        raw(json, "codecs", "[{\"name\":\"bytes\",\"configuration\":{\"endian\":\"little\"}},{\"name\":\"crc32c\"}]");
        raw(json, "attributes", attributes().toJson());
        json.writeFieldName("dimension_names");
        json.writeArray(dimensions.toArray(String[]::new), 0, dimensions.size());
        json.writeEndObject();
    }

    /** xarray opens no group in which a floating {@code _FillValue} is not the Base64 of a little-endian double. */
    private AttrList attributes() {
        AttrList given = variable.attributes();
        if (variable.type().kind == 'f' && given.value(FILL).orElse("") instanceof Number fill) {
            ByteBuffer bits = ByteBuffer.allocate(Double.BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .putDouble(fill.doubleValue());
            return given.with(FILL, Base64.getEncoder().encodeToString(bits.array()));
        }
        return given;
    }

    private String lengths(long first, long[] rest) {
        return Arrays.toString(
                LongStream.concat(LongStream.of(first), IntStream.of(keptAxes).mapToLong(axis -> rest[axis]))
                        .toArray());
    }

    private static void raw(JsonGenerator json, String name, String value) throws IOException {
        json.writeFieldName(name);
        json.writeRawValue(value);
    }
}
