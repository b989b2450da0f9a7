package io.tidegate.socket;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the host part of an address into IP addresses, and a wildcard into those that peers can dial. */
final class Hosts {
    /** Bridges for containers and virtual machines have the same address on many hosts. */
    private static final Pattern LOCAL_BRIDGE = Pattern.compile("(docker|virbr|br-|veth|cni|podman|lxcbr|lxdbr).*");

    private static final Pattern SCOPED = Pattern.compile("(.*:.*)%(\\D.*)");
    private static final Pattern LOOPBACK_V4 = Pattern.compile("127(\\.\\d{1,3}){3}");

    private final NameService names;

    /** Looks up host names and parses literals. */
    interface NameService {
        InetAddress[] lookUp(String host) throws UnknownHostException;
    }

    Hosts(NameService names) {
        this.names = names;
    }

    /** {@return at least one address, best first} An interface wins over a host of the same name. */
    List<InetAddress> resolve(String host) throws IOException {
        if (host.isEmpty()) {
            return List.of(InetAddress.getLoopbackAddress());
        }
        if (host.equals("*")) {
            return List.of(InetAddress.getByName("::"), InetAddress.getByName("0.0.0.0"));
        }
        NetworkInterface device = NetworkInterface.getByName(host);
        if (device != null && !addressesOf(device).isEmpty()) {
            if (!device.isUp()) {
                throw new IOException("The interface '" + host + "' is down. " + describeInterfaces());
            }
            return addressesOf(device);
        }
        try {
            return List.of(names.lookUp(host));
        } catch (UnknownHostException e) {
            throw new IOException(
                    "'" + host + "' is neither a known host nor an interface with an address. " + describeInterfaces(),
                    e);
        }
    }

    /** {@return where to dial a host, best first} A link-local address is tried on each link that it could be on. */
    List<InetAddress> targets(String host) throws IOException {
        // The interface in a contact may be the listener's, which means nothing here.
        Matcher scoped = SCOPED.matcher(host);
        boolean foreign = scoped.matches() && NetworkInterface.getByName(scoped.group(2)) == null;
        List<InetAddress> targets = new ArrayList<>();
        for (InetAddress address : resolve(foreign ? scoped.group(1) : host)) {
            if (address instanceof Inet6Address v6 && v6.isLinkLocalAddress() && v6.getScopeId() == 0) {
                targets.addAll(onEachLink(v6));
            } else {
                targets.add(address);
            }
        }
        return targets;
    }

    private static List<InetAddress> onEachLink(Inet6Address address) throws IOException {
        List<InetAddress> scoped = new ArrayList<>();
        for (NetworkInterface device : interfaces()) {
            List<InetAddress> own = addressesOf(device);
            if (own.stream().anyMatch(each -> each instanceof Inet6Address && each.isLinkLocalAddress())) {
                InetAddress there = Inet6Address.getByAddress(null, address.getAddress(), device.getIndex());
                scoped.add(own.contains(address) ? 0 : scoped.size(), there);
            }
        }
        if (scoped.isEmpty()) {
            throw new IOException(
                    address.getHostAddress() + " is link-local, and no interface here has such an address");
        }
        return scoped;
    }

    /** Tells whether traffic to this address stays on this host. In doubt it does not. */
    static boolean isOwn(InetAddress address) {
        try {
            // Each link has link-local addresses of its own, so one of ours may be a neighbour's too.
            return address.isLoopbackAddress()
                    || (!address.isLinkLocalAddress() && NetworkInterface.getByInetAddress(address) != null);
        } catch (SocketException e) {
            return false;
        }
    }

    /** Asks no name server, so it never waits. */
    static boolean isLoopback(String host) throws IOException {
        if (host.isEmpty()
                || host.equalsIgnoreCase("localhost")
                || LOOPBACK_V4.matcher(host).matches()) {
            return true;
        }
        if (host.contains(":")) {
            return InetAddress.getByName("[" + host + "]").isLoopbackAddress();
        }
        NetworkInterface device = NetworkInterface.getByName(host);
        return device != null && device.isLoopback();
    }

    /** {@return what peers can dial to reach a socket that is bound here, best first} */
    static List<String> dialable(InetAddress bound, int port) throws SocketException {
        List<InetAddress> found = new ArrayList<>();
        if (bound.isAnyLocalAddress()) {
            for (NetworkInterface device : interfaces()) {
                found.addAll(addressesOf(device));
            }
            found.removeIf(address ->
                    address instanceof Inet6Address && (bound instanceof Inet4Address || address.isLinkLocalAddress()));
            found.sort(Comparator.comparing(InetAddress::isLoopbackAddress));
        } else {
            found.add(bound);
        }
        return found.stream()
                .map(address -> TcpAddress.format(new InetSocketAddress(address, port)))
                .map(address -> address.replaceFirst("%[^]]*", "")) // an interface's name is good only here
                .distinct()
                .toList();
    }

    static String describeInterfaces() throws SocketException {
        StringJoiner text = new StringJoiner(", ", "This host's interfaces are ", "");
        for (NetworkInterface device : interfaces()) {
            text.add(device.getName() + " (" + addressesOf(device).get(0).getHostAddress() + ")");
        }
        return text.toString();
    }

    private static List<NetworkInterface> interfaces() throws SocketException {
        List<NetworkInterface> usable = new ArrayList<>();
        for (NetworkInterface device : NetworkInterface.networkInterfaces().toList()) {
            if (device.isUp() && !addressesOf(device).isEmpty()) {
                usable.add(device);
            }
        }
        usable.sort(Comparator.comparing((NetworkInterface device) ->
                        LOCAL_BRIDGE.matcher(device.getName()).matches())
                .thenComparingInt(NetworkInterface::getIndex));
        return usable;
    }

    private static List<InetAddress> addressesOf(NetworkInterface device) {
        return device.inetAddresses()
                .sorted(Comparator.comparing(InetAddress::isLinkLocalAddress)
                        .thenComparing(address -> address instanceof Inet6Address))
                .toList();
    }
}
