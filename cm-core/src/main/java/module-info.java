/** Tidegate's manager, formats, channels and blocks, and the interfaces that transports implement. */
@SuppressWarnings("module") // the bridge is built later
module io.tidegate {
    requires static transitive org.jspecify;
    requires static java.management;
    requires transitive io.tidegate.attr;
    requires io.tidegate.schedule;
    requires com.fasterxml.jackson.core;
    requires org.objectweb.asm;
    requires org.slf4j;

    exports io.tidegate;
    exports io.tidegate.flow;
    exports io.tidegate.mapping;
    exports io.tidegate.spi;
    exports io.tidegate.stone;
    exports io.tidegate.internal.format to
            io.tidegate.evpath;
    exports io.tidegate.internal.task to
            io.tidegate.evpath;
    exports io.tidegate.internal.file to
            io.tidegate.evpath;
    exports io.tidegate.internal.loop to
            io.tidegate.evpath;
    exports io.tidegate.internal.reflect to
            io.tidegate.evpath;
    exports io.tidegate.internal.base to
            io.tidegate.evpath;

    provides io.tidegate.internal.base.Engine with
            io.tidegate.internal.manager.DefaultEngine;

    uses io.tidegate.internal.base.Engine;
    uses io.tidegate.spi.Connector;
    uses io.tidegate.spi.MemorySupplier;
    uses io.tidegate.spi.Transport;
}
