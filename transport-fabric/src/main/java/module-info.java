/** Shared memory and RDMA fabrics, for carrying events. It has no API of its own. */
@SuppressWarnings({"requires-automatic", "module"})
module io.tidegate.fabric {
    requires io.tidegate;
    // Every connection opens on a socket.
    requires io.tidegate.socket;
    requires com.lmax.disruptor;
    requires jffi;
    requires org.jnrproject.ffi;
    // JNR-FFI, an automatic module, cannot ask for this itself.
    requires org.objectweb.asm;
    requires org.slf4j;

    // JNR-FFI implements the interfaces there from a class loader of its own. Nothing can be compiled against them.
    opens io.tidegate.fabric.nativecalls;

    provides io.tidegate.spi.MemorySupplier with
            io.tidegate.fabric.FabricMemory;
    provides io.tidegate.spi.Transport with
            io.tidegate.fabric.FabricTransport;
}
