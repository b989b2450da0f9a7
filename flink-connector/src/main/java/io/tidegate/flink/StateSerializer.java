package io.tidegate.flink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;

/** The layouts of a split and of the enumerator's state, which are stored formats. Immutable. */
abstract class StateSerializer<S> implements SimpleVersionedSerializer<S> {
    private static final int VERSION = 1;

    abstract void write(S state, DataOutputView out) throws IOException;

    abstract S read(DataInputView in) throws IOException;

    @Override
    public int getVersion() {
        return VERSION;
    }

    @Override
    public byte[] serialize(S state) throws IOException {
        var out = new DataOutputSerializer(256);
        write(state, out);
        return out.getCopyOfBuffer();
    }

    @Override
    public S deserialize(int version, byte[] bytes) throws IOException {
        checkVersion(version, VERSION);
        return read(new DataInputDeserializer(bytes));
    }

    static void checkVersion(int stored, int known) throws IOException {
        if (stored != known) {
            throw new IOException("the checkpoint holds Tidegate state of version " + stored
                    + ", and this connector reads version " + known + "; upgrade it");
        }
    }

    static final class OfSplit extends StateSerializer<PublisherSplit> {
        @Override
        void write(PublisherSplit split, DataOutputView out) throws IOException {
            out.writeUTF(split.stream());
            out.writeLong(split.origin());
            out.writeBoolean(split.hasLog());
            out.writeUTF(split.contact());
            out.writeUTF(split.subscriber());
            out.writeUTF(split.start());
            out.writeLong(split.owedAfter());
            out.writeLong(split.position());
            out.writeLong(split.emitted());
            out.writeBoolean(split.ended());
        }

        @Override
        PublisherSplit read(DataInputView in) throws IOException {
            return new PublisherSplit(
                    in.readUTF(),
                    in.readLong(),
                    in.readBoolean(),
                    in.readUTF(),
                    in.readUTF(),
                    in.readUTF(),
                    in.readLong(),
                    in.readLong(),
                    in.readLong(),
                    in.readBoolean());
        }
    }

    static final class OfEnumerator extends StateSerializer<EnumeratorState> {
        private final OfSplit splits = new OfSplit();

        @Override
        void write(EnumeratorState state, DataOutputView out) throws IOException {
            out.writeUTF(state.name());
            out.writeInt(state.found().size());
            for (Map.Entry<String, String> split : state.found().entrySet()) {
                out.writeUTF(split.getKey());
                out.writeUTF(split.getValue());
                out.writeBoolean(state.ended().contains(split.getKey()));
            }
            out.writeInt(state.unassigned().size());
            for (PublisherSplit split : state.unassigned()) {
                splits.write(split, out);
            }
            out.writeBoolean(state.complete());
        }

        @Override
        EnumeratorState read(DataInputView in) throws IOException {
            String name = in.readUTF();
            Map<String, String> found = new LinkedHashMap<>();
            Set<String> ended = new HashSet<>();
            for (int left = in.readInt(); left > 0; left--) {
                String id = in.readUTF();
                found.put(id, in.readUTF());
                if (in.readBoolean()) {
                    ended.add(id);
                }
            }
            List<PublisherSplit> unassigned = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                unassigned.add(splits.read(in));
            }
            return new EnumeratorState(name, found, ended, unassigned, in.readBoolean());
        }
    }
}
