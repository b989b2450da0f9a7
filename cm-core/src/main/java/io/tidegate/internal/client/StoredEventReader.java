package io.tidegate.internal.client;

import io.tidegate.ClosedException;
import io.tidegate.FormatException;
import io.tidegate.LogReader;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.format.Codecs;
import io.tidegate.internal.format.Decoder;
import io.tidegate.internal.log.EventRecord;
import io.tidegate.internal.log.Gaps;
import io.tidegate.internal.memory.PooledBlock;
import io.tidegate.internal.settings.Start;
import io.tidegate.internal.store.LogFaults;
import io.tidegate.internal.store.LogFolder;
import io.tidegate.internal.store.StoreReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A log as a program reads it from its folder. One thread at a time uses it. */
public final class StoredEventReader<T> implements LogReader<T> {
    private static final int DECODERS_KEPT = 1024;

    private final LogFolder folder;
    private final Class<T> type;
    private final BlockAllocator allocator;
    private final StoreReader.Contents contents;
    private final StoreReader reader;
    private final Map<Integer, Decoder<T>> decoders = new HashMap<>();
    private long formatChanges;
    private boolean closed;

    // Of the last event.
    private List<PooledBlock> parts = List.of();
    private long sequence;
    private long micros;
    private int flags;
    private AttrList attributes = AttrList.empty();
    private Gaps before = Gaps.NONE;
    private Gaps gaps = Gaps.NONE;

    private StoredEventReader(LogFolder folder, Class<T> type, Start start, BlockAllocator allocator)
            throws IOException {
        this.folder = folder;
        this.type = type;
        this.allocator = allocator;
        contents = StoreReader.inspect(folder);
        long after = switch (start.kind()) {
            case RETAINED, EARLIEST, TIME -> contents.first() - 1;
            case LATEST -> contents.last();
            case SEQUENCE -> start.value() - 1;
        };
        if (after > contents.last()) {
            throw new IllegalArgumentException("start=" + start + " lies beyond the log " + folder.path()
                    + ", which ends with event " + contents.last());
        }
        reader = new StoreReader(folder, after);
    }

    public static <T> LogReader<T> open(LogFolder folder, Class<T> type, Start start, BlockAllocator allocator) {
        Codecs.check(type);
        try {
            var opened = new StoredEventReader<>(folder, type, start, allocator);
            if (start.kind() == Start.Kind.TIME) {
                opened.seek(start.value());
            }
            return opened;
        } catch (IOException e) {
            throw LogFaults.cannot("read", folder, e);
        }
    }

    private void seek(long time) throws IOException {
        try {
            reader.seekTime(time, contents.last());
        } catch (IOException e) {
            reader.close();
            throw e;
        }
    }

    @Override
    public @Nullable T next() {
        boolean more = hasNext();
        try {
            if (more && reader.isLarge()) {
                readParts();
            }
            before = gaps;
            gaps = reader.gaps();
            return more ? read() : null;
        } catch (IOException e) {
            throw LogFaults.cannot("read", folder, e);
        }
    }

    @Override
    public Optional<Instant> nextTime() {
        return hasNext() ? Optional.of(instant(reader.time())) : Optional.empty();
    }

    @Override
    public void close() {
        closed = true;
        closeBlocks();
        try {
            reader.close();
        } catch (IOException e) {
            throw LogFaults.cannot("close", folder, e);
        }
    }

    private boolean hasNext() {
        if (closed) {
            throw new ClosedException("the reader of the log " + folder.path() + " is closed");
        }
        closeBlocks();
        try {
            return reader.hasNext(contents.last(), true);
        } catch (IOException e) {
            throw LogFaults.cannot("read", folder, e);
        }
    }

    private void readParts() throws IOException {
        parts = allocator.allocateParts(reader.partLengths());
        reader.readParts(PooledBlock.viewsToFill(parts));
        parts.forEach(PooledBlock::seal);
    }

    private T read() throws IOException {
        ByteBuffer page = reader.page();
        int at = reader.at();
        long word = page.getLong(at);
        sequence = reader.sequence();
        micros = reader.time();
        flags = EventRecord.flags(word);
        attributes = EventRecord.attributes(page, at);
        reader.advance();
        try {
            return EventRecord.decode(
                    decoder(EventRecord.format(word)), page, at, at + EventRecord.length(word), parts);
        } catch (FormatException e) {
            throw new FormatException(
                    "cannot read event " + sequence + " of the log " + folder.path() + ": "
                            + Text.printable(String.valueOf(e.getMessage())),
                    e);
        }
    }

    private Decoder<T> decoder(int format) throws IOException {
        if (formatChanges != reader.formatChanges() || decoders.size() >= DECODERS_KEPT) {
            formatChanges = reader.formatChanges();
            decoders.clear();
        }
        Decoder<T> known = decoders.get(format);
        if (known == null) {
            known = Codecs.decoder(reader.format(format), type);
            decoders.put(format, known);
        }
        return known;
    }

    private void closeBlocks() {
        parts.forEach(PooledBlock::close);
        parts = List.of();
    }

    private static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    @Override
    public String stream() {
        return contents.stream();
    }

    @Override
    public long sequence() {
        return sequence;
    }

    @Override
    public Instant time() {
        return instant(micros);
    }

    @Override
    public AttrList attributes() {
        return attributes;
    }

    @Override
    public long missed() {
        return gaps.missed() - before.missed();
    }

    @Override
    public boolean restarted() {
        return gaps.restarts() != before.restarts();
    }

    @Override
    public boolean redelivered() {
        return (flags & EventRecord.REDELIVERED) != 0;
    }
}
