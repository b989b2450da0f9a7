package io.tidegate.fabric.libfabric;

/** A posted send, receive or read. One of its methods is called once, under the lock, by whichever thread polls. */
interface Operation {
    void completed(long length);

    void failed(String cause);
}
