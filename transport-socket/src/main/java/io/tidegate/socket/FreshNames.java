package io.tidegate.socket;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.TimeUnit;

/**
 * Looks host names up past the JVM's cache, which keeps an answer for 30 s: as long as a whole redial, which would so
 * never find a peer that has moved. Thread-safe.
 *
 * <p>The cache can be neither emptied nor set up by a library. But it tells capitals from small letters, and name
 * services do not, so each look-up spells the name in a way that has not been used lately.
 */
final class FreshNames implements Hosts.NameService {
    /** A spelling comes round again only after this many seconds, by when the cache has forgotten it. */
    private static final int ROUND = 32;

    private final long start = System.nanoTime();

    @Override
    public InetAddress[] lookUp(String host) throws UnknownHostException {
        return InetAddress.getAllByName(spelling(host, TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start)));
    }

    /** Returns the name as typed at first, and then anew each second; less often if it has too few letters for that. */
    static String spelling(String host, long seconds) {
        if (host.contains(":")) {
            return host;
        }
        long letters = host.chars().filter(Character::isLetter).count();
        long flips = seconds % ROUND / Math.max(1, ROUND >> Math.min(letters, Integer.SIZE - 1));
        var spelt = new StringBuilder();
        for (int i = 0; i < host.length(); i++) {
            char letter = host.charAt(i);
            boolean flip = Character.isLetter(letter) && (flips & 1) != 0;
            flips >>= Character.isLetter(letter) ? 1 : 0;
            spelt.append(flip ? (char) (letter ^ ('a' - 'A')) : letter);
        }
        return spelt.toString();
    }
}
