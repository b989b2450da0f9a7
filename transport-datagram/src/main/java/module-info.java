/** Reliable datagrams over UDP, and multicast. It has no API of its own. */
module io.tidegate.datagram {
    requires io.tidegate;

    provides io.tidegate.spi.Transport with
            io.tidegate.datagram.DatagramTransport;
}
