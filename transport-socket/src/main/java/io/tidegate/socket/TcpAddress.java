package io.tidegate.socket;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A TCP address as a user writes it, not yet resolved.
 *
 * @param host a name, an interface, a literal without brackets, {@code *}, or empty for loopback
 * @param firstPort 0 for any
 */
record TcpAddress(String host, int firstPort, int lastPort) {
    private static final int HIGHEST_PORT = 65_535;
    private static final String PORTS = "(?<first>\\d+)(?:-(?<last>\\d+))?";
    private static final String V6 = "[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*(?:%[\\w.-]+)?";
    private static final Pattern BARE_PORTS = Pattern.compile(PORTS);
    private static final Pattern BARE_V6 = Pattern.compile(V6);
    private static final Pattern HOST_AND_PORTS =
            Pattern.compile("(?:\\[(?<v6>" + V6 + ")]|(?<name>\\*|[\\w.-]*))(?::" + PORTS + ")?");

    static TcpAddress parse(String text) throws IOException {
        if (BARE_V6.matcher(text).matches()) {
            return new TcpAddress(text, 0, 0);
        }
        Matcher parts = HOST_AND_PORTS.matcher(BARE_PORTS.matcher(text).matches() ? ":" + text : text);
        if (!parts.matches()) {
            throw new IOException("'" + text + "' is not an address. Write host:port, [IPv6]:port, interface:port"
                    + " or unix:PATH; a listener's port may be 0, or a range such as 7000-7010");
        }
        String host = parts.group("v6") != null ? parts.group("v6") : parts.group("name");
        int first = parts.group("first") == null ? 0 : port(parts.group("first"), text);
        int last = parts.group("last") == null ? first : port(parts.group("last"), text);
        if (last < first || (first == 0 && last != 0)) {
            throw new IOException("The port range in '" + text + "' must rise, from 1 or more, as 7000-7010 does");
        }
        return new TcpAddress(host, first, last);
    }

    /** {@return the form that is dialled} */
    static String format(InetSocketAddress address) {
        InetAddress host = address.getAddress();
        return (host instanceof Inet6Address ? "[" + shorten(host) + "]" : host.getHostAddress()) + ":"
                + address.getPort();
    }

    /** A scope names an interface of this host, so it is kept only where the address means nothing without it. */
    private static String shorten(InetAddress v6) {
        String text = v6.getHostAddress();
        return (v6.isLinkLocalAddress() ? text : text.replaceFirst("%.*", ""))
                .replaceFirst("(?:^|:)0(?::0)+(?::|$)", "::");
    }

    private static int port(String digits, String text) throws IOException {
        if (digits.length() > 5 || Integer.parseInt(digits) > HIGHEST_PORT) {
            throw new IOException("The port " + digits + " in '" + text + "' is above the highest, " + HIGHEST_PORT);
        }
        return Integer.parseInt(digits);
    }
}
