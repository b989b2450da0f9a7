package io.tidegate.fabric.nativecalls;

/** Room for an error from a completion or event queue, and its wording. It belongs to whoever reads that queue. */
final class ErrorEntry {
    /** Longer than {@code struct fi_cq_err_entry} and {@code struct fi_eq_err_entry} in any version. */
    static final int BYTES = 256;

    private static final int TEXT_BYTES = 512;

    private final Libfabric library;
    private final long queue;
    private final long strerror;
    private final NativeBuffer entry = new NativeBuffer(BYTES);
    private final NativeBuffer text = new NativeBuffer(TEXT_BYTES);

    ErrorEntry(Libfabric library, long queue, long strerror) {
        this.library = library;
        this.queue = queue;
        this.strerror = strerror;
    }

    long address() {
        return entry.address;
    }

    /** Returns the address, for a read. The entry is an input too: what is left in it would be taken for a buffer. */
    long cleared() {
        entry.bytes.put(0, new byte[BYTES]);
        return entry.address;
    }

    long word(int field) {
        return entry.bytes.getLong(field);
    }

    /** Returns libfabric's words for the error, and the provider's where they say more. It takes the fields' offsets. */
    String describe(int codeField, int ownCodeField, int dataField) {
        int code = entry.bytes.getInt(codeField);
        int own = entry.bytes.getInt(ownCodeField);
        if (own == 0 || own == code || own == -code) {
            return library.describe(code);
        }
        // The last byte stays zero, as not every provider ends a text that it has cut short.
        String words =
                Libc.stringAt(Native.call(strerror, queue, own, word(dataField), text.address, TEXT_BYTES - 1, 0));
        return library.describe(code) + " (" + "provider code " + own + (words.isBlank() ? "" : ": " + words.strip())
                + ")";
    }
}
