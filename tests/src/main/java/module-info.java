/** A transport plugin. Being a module of its own, it compiles only if the exported SPI is enough to write one. */
module io.tidegate.tests.plugin {
    requires io.tidegate;

    provides io.tidegate.spi.Transport with
            io.tidegate.tests.plugin.PipeTransport;
}
