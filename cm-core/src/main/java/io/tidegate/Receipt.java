package io.tidegate;

/**
 * The duty to finish an event whose handling was {@linkplain EventInfo#defer() deferred}. Until then the event is not
 * handled, and its blocks stay valid.
 *
 * <p><b>Threads.</b> Any thread may call it, and receipts may finish in any order. Only the first call counts, and none
 * waits.
 *
 * <p><b>Ownership.</b> Finish every receipt, also after its subscription is closed: that frees the event's blocks.
 */
public interface Receipt {
    /** The event is handled. */
    void done();

    /** The work on the event failed. That has the same effect as a handler that throws {@code cause}. */
    void fail(Throwable cause);
}
