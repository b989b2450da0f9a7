package io.tidegate.fabric.ofi;

/** A posted send, receive or read. One of its methods is called once, inside the gate, by whichever thread polls. */
interface Operation {
    void completed(long length);

    void failed(String cause);
}
