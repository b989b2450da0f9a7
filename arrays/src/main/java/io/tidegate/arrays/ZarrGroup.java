package io.tidegate.arrays;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.tidegate.FormatException;
import io.tidegate.WithdrawnException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps a reader's steps in a Zarr v3 group, in which each variable is an array whose first axis is the step. The group can be read
 * while it grows, and after a kill: a step shows only once all its chunks are on disk.
 *
 * <p><b>Threads.</b> It belongs to one thread at a time.
 */
public final class ZarrGroup {
    private static final JsonFactory JSON = new JsonFactory();
    private static final String METADATA = "zarr.json";

    private final Path folder;
    private final List<Slicing> slicings;
    private final List<ZarrArray> arrays = new ArrayList<>();
    private final ZarrArray numbers =
            new ZarrArray(Variable.of(ZarrArray.STEP, ElementType.LONG), Slicing.parse(ZarrArray.STEP), Map.of());
    private long written;
    private long shown;
    private long missed;

    private ZarrGroup(Path folder, List<Slicing> slicings) {
        this.folder = folder;
        this.slicings = slicings;
    }

    /**
     * {@return a group that is yet to be written}
     *
     * @param selections such as {@code time} or {@code heat[:, 0:64:2, 128]}; with none, all of every variable
     * @throws IllegalArgumentException if one is malformed, or two name one variable
     */
    public static ZarrGroup at(Path folder, List<String> selections) {
        List<Slicing> slicings = selections.stream().map(Slicing::parse).toList();
        if (slicings.stream().map(Slicing::name).distinct().count() < slicings.size()) {
            throw new IllegalArgumentException(
                    "a group has one array for each variable, but " + selections + " selects one twice");
        }
        return new ZarrGroup(folder, slicings);
    }

    /**
     * Writes a reader's steps until they end, and closes the reader. Each rank of a reader calls this with the same folder and
     * selections, and writes its share of the chunks.
     *
     * @param timeout as for {@link ArrayReader#next}, whose failures this throws too
     * @throws IllegalArgumentException if the folder has anything in it, or a selection does not fit its variable
     * @throws FormatException if a step's variables are not those of the first
     * @throws IOException if the group cannot be written
     */
    public void write(ArrayReader reader, Duration timeout) throws IOException {
        try (reader) {
            try {
                writeAll(reader, timeout);
            } catch (IOException | RuntimeException | Error e) {
                reader.fail(e);
                throw e;
            }
        }
    }

    private void writeAll(ArrayReader reader, Duration timeout) throws IOException {
        reader.plan +=
                " " + slicings.stream().map(it -> it.name() + it.slices()).toList();
        if (reader.rank == 0) {
            create();
        }
        for (Step step = reader.next(timeout); step != null; step = reader.next(timeout)) {
            if (written == 0 && !Files.exists(folder.resolve(METADATA))) {
                throw new IllegalArgumentException(
                        folder + " is not the group that rank 0 has begun; the ranks must share it");
            }
            show(reader); // every rank has asked for this step, and so is done with the one before
            write(reader, step);
            if (reader.ranks == 1) {
                show(reader);
            }
        }
        show(reader);
    }

    /** {@return how many steps it holds} */
    public long steps() {
        return shown;
    }

    /** {@return how many steps before its last one it lacks} */
    public long missed() {
        return missed;
    }

    private void create() throws IOException {
        try (Stream<Path> inside = Files.list(Files.createDirectories(folder))) {
            if (inside.findAny().isPresent()) {
                throw new IllegalArgumentException(folder + " is not empty; remove it, or name another");
            }
        }
        describe(folder.resolve(METADATA), json -> describeGroup(json, List.of()));
    }

    private void write(ArrayReader reader, Step step) throws IOException {
        missed += step.missed();
        try {
            checkVariables(step);
            long turn = 0;
            for (ZarrArray array : arrays) {
                for (long chunk = 0; chunk < array.chunks.count(); chunk++) {
                    if (turn++ % reader.ranks == reader.rank) {
                        array.writeChunk(folder, written, step, chunk);
                    }
                }
            }
            if (reader.rank == 0) {
                numbers.writeChunk(folder, written, Box.whole(), new long[] {step.number()});
            }
            written++;
        } catch (WithdrawnException e) {
            if (reader.ranks > 1) {
                throw e;
            }
            missed++;
        }
    }

    private void checkVariables(Step step) {
        List<Slicing> wanted = !slicings.isEmpty()
                ? slicings
                : step.variables().stream()
                        .map(it -> new Slicing(it.name(), it.name(), List.of()))
                        .toList();
        if (written == 0) {
            arrays.clear();
            Map<String, List<Long>> axes = new HashMap<>();
            for (Slicing slicing : wanted) {
                if (slicing.name().equals(ZarrArray.STEP)) {
                    throw new IllegalArgumentException(
                            "the array step holds the steps' numbers; rename that variable, or select others");
                }
                arrays.add(new ZarrArray(step.variable(slicing.name()), slicing, axes));
            }
        }
        Map<String, Variable> present = step.variables().stream().collect(Collectors.toMap(Variable::name, it -> it));
        for (ZarrArray array : arrays) {
            Variable now = present.get(array.variable.name());
            if (now == null || now.merge(array.variable) == null) {
                throw new FormatException(step + " has " + Objects.toString(now, "nothing") + " where the first had "
                        + array.variable + "; select only variables that are alike in every step");
            }
        }
        if (wanted.size() > arrays.size()) {
            throw new FormatException(step + " has more variables than the first; select those that every step has");
        }
    }

    /** The group's own file comes last. It repeats every array's, so whoever reads that sees them all grow at once. */
    private void show(ArrayReader reader) throws IOException {
        if (reader.rank == 0 && shown < written) {
            List<ZarrArray> all =
                    Stream.concat(arrays.stream(), Stream.of(numbers)).toList();
            for (ZarrArray array : all) {
                describe(
                        folder.resolve(array.variable.name()).resolve(METADATA), json -> array.describe(json, written));
            }
            describe(folder.resolve(METADATA), json -> describeGroup(json, all));
        }
        shown = written;
    }

    private void describeGroup(JsonGenerator json, List<ZarrArray> all) throws IOException {
        json.writeStartObject();
        json.writeNumberField("zarr_format", 3);
        json.writeStringField("node_type", "group");
        json.writeObjectFieldStart("consolidated_metadata");
        json.writeStringField("kind", "inline");
        json.writeBooleanField("must_understand", false);
        json.writeObjectFieldStart("metadata");
        for (ZarrArray array : all) {
            json.writeFieldName(array.variable.name());
            array.describe(json, written);
        }
        json.writeEndObject();
        json.writeEndObject();
        json.writeEndObject();
    }

    private interface Description {
        void writeTo(JsonGenerator json) throws IOException;
    }

    private static void describe(Path file, Description description) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(bytes)) {
            description.writeTo(json);
        }
        Path draft = file.resolveSibling(METADATA + ".new");
        write(draft, bytes.toByteArray());
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    static void write(Path file, byte[] bytes) throws IOException {
        Files.createDirectories(Objects.requireNonNull(file.getParent()));
        try (FileChannel channel = FileChannel.open(
                file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING)) {
            for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
                channel.write(rest);
            }
            channel.force(false);
        }
    }
}
