package io.tidegate.internal.manager;

import io.tidegate.ConnectionManager;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.base.Engine;
import io.tidegate.internal.format.ArrayCodec;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.FormatOutline;
import io.tidegate.internal.format.JsonReader;
import io.tidegate.internal.format.JsonWriter;
import io.tidegate.internal.format.RecordFormats;
import io.tidegate.internal.format.ValueChecks;
import io.tidegate.internal.store.Disks;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Passes the API's calls to the classes that implement them. Any thread may call it. */
public final class DefaultEngine implements Engine<ConnectionManager, Format, Format.Type, DynamicEvent> {
    @Override
    public ConnectionManager open(AttrList settings) {
        return Manager.open(settings, Disks.REAL);
    }

    @Override
    public Format formatOf(Class<?> type) {
        return RecordFormats.of(type);
    }

    @Override
    public List<String> outline(Object formatOrType) {
        return FormatOutline.of(formatOrType);
    }

    @Override
    public @Nullable Object adopt(Format.Type type, @Nullable Object value, String field) {
        return ValueChecks.adopt(type, value, field);
    }

    @Override
    public byte[] toBytes(Format format) {
        return Codecs.toBytes(format);
    }

    @Override
    public Format formatFrom(byte[] bytes) {
        return ArrayCodec.readFormat(bytes);
    }

    @Override
    public Object codecOf(Class<?> type) {
        return new ArrayCodec<>(type);
    }

    @Override
    public DynamicEvent fromJson(String json) {
        return JsonReader.read(json.toCharArray(), json.length());
    }

    @Override
    public DynamicEvent fromJson(byte[] utf8, int offset, int length) {
        return JsonReader.read(utf8, offset, length);
    }

    @Override
    public String toJson(DynamicEvent event) {
        return JsonWriter.text(event);
    }

    @Override
    public void writeJson(DynamicEvent event, OutputStream out) throws IOException {
        JsonWriter.write(event, out);
    }
}
