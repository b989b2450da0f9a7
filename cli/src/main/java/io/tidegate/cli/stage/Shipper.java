package io.tidegate.cli.stage;

import java.io.IOException;

/** Takes the sender's decision on each file. */
interface Shipper {
    /** Sends bytes of a file, which follow those before. An empty file has one such call. */
    void send(SourceFile source, long from, long to);

    /** The same for bytes that the receiver's earlier copy has, at most one stride of them. */
    void reuse(SourceFile source, long from, long to);

    void keep(SourceFile source);

    void drop(SourceFile source, IOException cause);

    /** The receiver's file differs, and may not be replaced. */
    void different(SourceFile source);

    void flush();
}
