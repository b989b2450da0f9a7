package io.tidegate.arrays;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An array in a {@code .npy} file, as numpy saves it: in either order, either byte order, and any version of the header. Immutable. */
public final class NpyFile {
    private static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};
    private static final int HEADER_LIMIT = 64 * 1024;
    private static final long SLAB_BYTES = 16L << 20;

    /** A step has few blocks, so a huge file takes larger slabs. */
    private static final int SLABS = 64;

    private static final Pattern TYPE = Pattern.compile("([<>|]?)([biuf])([1248])");

    private final Path path;
    private final long cellsAt;
    private final ElementType type;
    private final ByteOrder byteOrder;
    private final Order order;
    private final Box whole;

    private NpyFile(Path path, FileChannel file) throws IOException {
        this.path = path;
        ByteBuffer start = read(file, 0, (int) Math.min(file.size(), 12)).order(ByteOrder.LITTLE_ENDIAN);
        if (start.limit() < 12 || !start.slice(0, MAGIC.length).equals(ByteBuffer.wrap(MAGIC))) {
            boolean zip = start.limit() >= 2 && start.get(0) == 'P' && start.get(1) == 'K';
            throw refusal(
                    zip
                            ? "is an archive, as from numpy.savez; unzip it, and name the .npy files in it"
                            : "is not a .npy file; save it with numpy.save");
        }
        int version = start.get(6);
        if (version < 1 || version > 3) {
            throw refusal("has version " + version + " of the format, and only 1 to 3 are known");
        }
        int headerAt = version == 1 ? 10 : 12;
        cellsAt = headerAt + (version == 1 ? start.getChar(8) : Integer.toUnsignedLong(start.getInt(8)));
        if (cellsAt > Math.min(file.size(), HEADER_LIMIT + headerAt)) {
            throw refusal("is cut short within its header, or has one of over 64 KiB");
        }
        String header =
                UTF_8.decode(read(file, headerAt, (int) cellsAt - headerAt)).toString();
        String descr = field(header, "descr", "['\"][^'\"]*|\\[").replaceFirst("['\"]", "");
        Matcher parts = TYPE.matcher(descr);
        type = Stream.of(ElementType.values())
                .filter(known -> parts.matches()
                        && parts.group(2).charAt(0) == known.kind
                        && parts.group(3).equals("" + known.bytes()))
                .findFirst()
                .orElseThrow(() -> refusal("holds " + (descr.equals("[") ? "records" : "cells of type " + descr)
                        + "; only booleans, integers, float32 and float64 can be sent, so convert it with astype"));
        byteOrder = descr.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        order = field(header, "fortran_order", "True|False").equals("True") ? Order.FORTRAN : Order.C;
        whole = shapeOf(field(header, "shape", "\\([\\d\\s,L]*\\)"));
        long bytes = file.size() - cellsAt;
        if (bytes % type.bytes() != 0 || bytes / type.bytes() != whole.cells()) {
            throw refusal("has " + bytes + " bytes for its " + whole.cells() + " cells of type " + type + ", so it "
                    + (bytes / type.bytes() < whole.cells()
                            ? "is cut short"
                            : "holds more than one array, or is damaged"));
        }
    }

    /**
     * {@return the file, with its header read and its length checked}
     *
     * @throws IllegalArgumentException if it is not such a file, is cut short, or has a type that no variable has
     * @throws IOException if it cannot be read
     */
    public static NpyFile open(Path path) throws IOException {
        try (FileChannel file = FileChannel.open(path)) {
            return new NpyFile(path, file);
        }
    }

    /** {@return a variable of its type and shape} */
    public Variable variable(String name) {
        return Variable.of(name, type, whole.count);
    }

    /**
     * Puts all its cells, as a variable that {@link #variable} gave, and which may have gained names and attributes.
     *
     * @throws IOException if it cannot be read; the step is then abandoned
     */
    public void put(StepWriter step, Variable variable) throws IOException {
        long slabBytes = Math.min(Math.max(SLAB_BYTES, whole.cells() * type.bytes() / SLABS), 1L << 30);
        var slabs = new Slabs(whole.count, order, slabBytes / type.bytes());
        try (FileChannel file = FileChannel.open(path)) {
            var now = new NpyFile(path, file);
            if (now.cellsAt != cellsAt
                    || now.type != type
                    || now.order != order
                    || !now.byteOrder.equals(byteOrder)
                    || !now.whole.equals(whole)) {
                throw new IOException("it has been replaced by an array of another type or shape");
            }
            long at = cellsAt;
            for (long number = 0; number < Math.max(1, slabs.count()); number++) {
                Box box = slabs.count() == 0 ? whole : slabs.get(number);
                ByteBuffer bytes =
                        read(file, at, (int) box.cells() * type.bytes()).order(byteOrder);
                at += bytes.limit();
                step.put(variable, box, order, type.decode(bytes));
            }
        } catch (IOException | RuntimeException | Error e) {
            step.abandon();
            throw e;
        }
    }

    private Box shapeOf(String tuple) {
        try {
            return Box.whole(Pattern.compile("\\d+")
                    .matcher(tuple)
                    .results()
                    .mapToLong(found -> Long.parseLong(found.group()))
                    .toArray());
        } catch (IllegalArgumentException e) {
            throw refusal("has the shape " + tuple + ", with more than 8 dimensions or too many cells");
        }
    }

    private String field(String header, String name, String value) {
        Matcher found = Pattern.compile("['\"]" + name + "['\"]\\s*:\\s*(" + value + ")")
                .matcher(header);
        if (!found.find()) {
            throw refusal("has no valid " + name + " in its header");
        }
        return found.group(1);
    }

    private IllegalArgumentException refusal(String why) {
        return new IllegalArgumentException(path + " " + why);
    }

    private static ByteBuffer read(FileChannel file, long at, int length) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        while (bytes.hasRemaining()) {
            if (file.read(bytes, at + bytes.position()) < 0) {
                throw new EOFException("it has become shorter");
            }
        }
        return bytes.flip();
    }
}
