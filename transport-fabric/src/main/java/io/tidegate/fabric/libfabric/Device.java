package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.Info;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A place where a provider offers an endpoint, and the choice among such places.
 *
 * @param name the domain's name: a card's or an interface's, perhaps with a suffix as in {@code rdmap0s6-rdm}
 * @param address the endpoint's IP address, on a provider that has those
 * @param interfaces the network interfaces that lead to it
 */
record Device(String name, @Nullable InetAddress address, List<String> interfaces) {
    static Device of(Info answer, List<Card> cards) {
        String name = answer.device();
        InetAddress address = answer.source().orElse(null);
        List<String> interfaces = address != null
                ? interfaceOf(address).stream().toList()
                : cards.stream()
                        .filter(card -> isOn(name, card.name()))
                        .flatMap(card -> card.interfaces().stream())
                        .toList();
        return new Device(name, address, interfaces);
    }

    /** Returns the name of the interface that has an address of this host. */
    static Optional<String> interfaceOf(InetAddress address) {
        try {
            return Optional.ofNullable(NetworkInterface.getByInetAddress(address))
                    .map(NetworkInterface::getName);
        } catch (SocketException e) {
            return Optional.empty();
        }
    }

    /**
     * Returns the devices that may be used, best first: the one behind the connection's own address, and then the rest
     * in the provider's order. The socket often runs over a management network that has no card.
     *
     * @param wanted a card or interface that rules out the others; or empty
     * @param local this end's address on the socket, which lies on {@code localInterface}
     */
    static List<Device> rank(List<Device> offered, String wanted, InetAddress local, String localInterface) {
        return offered.stream()
                .filter(device -> wanted.isEmpty() || isOn(device.name, wanted) || device.interfaces.contains(wanted))
                .sorted(Comparator.comparing((Device device) -> !local.equals(device.address))
                        .thenComparing(device -> !device.isRoutableLike(local))
                        .thenComparing(device -> !device.interfaces.contains(localInterface)))
                .toList();
    }

    /** Both ends need addresses of one kind, and the socket's is the kind that they are known to share. */
    private boolean isRoutableLike(InetAddress local) {
        return address == null
                || (!address.isLinkLocalAddress() && address.getAddress().length == local.getAddress().length);
    }

    private static boolean isOn(String domain, String card) {
        return domain.equals(card) || domain.startsWith(card + "-");
    }
}
