/** TCP and Unix-domain sockets, for opening connections and for carrying events. It has no API of its own. */
module io.tidegate.socket {
    requires io.tidegate;

    provides io.tidegate.spi.Connector with
            io.tidegate.socket.SocketConnector;
    provides io.tidegate.spi.Transport with
            io.tidegate.socket.SocketTransport;
}
