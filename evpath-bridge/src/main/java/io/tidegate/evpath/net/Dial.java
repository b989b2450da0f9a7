package io.tidegate.evpath.net;

import io.tidegate.DeadlineException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.wire.Contacts;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.loop.Deadline;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reaches an EVPath stone, which may start later.
 *
 * @param stone the number that its events must bear
 */
record Dial(OutgoingConnection line, long stone) {
    private static final long PAUSE_NANOS = 50_000_000;
    private static final Duration FIRST_CHOICE = Duration.ofSeconds(3);
    private static final Pattern CONTACT =
            Pattern.compile("\\s*(-?\\d+:.*|A[AQ-Za-f][A-Za-z0-9+/]{14,}=*\\s*)", Pattern.DOTALL);

    /** The target is a {@code stone:contact} line, or a file that holds one and is read at each attempt. */
    static Dial to(String target, Deadline deadline) {
        AttrList given = CONTACT.matcher(target).matches() ? check(Contacts.parse(target)) : null;
        while (true) {
            String why;
            try {
                return attempt(given != null ? given : fromFile(Path.of(target)), deadline);
            } catch (IOException e) {
                why = String.valueOf(e.getMessage());
            }
            if (Thread.currentThread().isInterrupted()) {
                throw new TidegateException("interrupted while dialling the EVPath stone at " + target);
            } else if (deadline.remaining() <= PAUSE_NANOS) {
                throw new DeadlineException("could not reach the EVPath stone at " + target + " within " + deadline
                        + " (connect-timeout): " + Text.printable(why));
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
    }

    private static AttrList fromFile(Path file) throws IOException {
        String line = ContactFile.read(file);
        if (line.startsWith("{")) {
            throw new AttrException(
                    file + " holds JSON, as Tidegate's own contact files do, and no stone:contact line");
        }
        try {
            return check(Contacts.parse(line));
        } catch (AttrException perhapsHalfWritten) {
            throw new IOException(perhapsHalfWritten.getMessage(), perhapsHalfWritten);
        }
    }

    private static AttrList check(AttrList contact) {
        if (!contact.has(Contacts.STONE)) {
            throw new AttrException(
                    "the EVPath contact names no stone; put its number and a colon first, as in 0:AAIAAJTJ...");
        } else if (!contact.get(Contacts.TRANSPORT).equals("sockets")) {
            throw new AttrException("the EVPath contact is for the transport '"
                    + Text.printable(contact.get(Contacts.TRANSPORT)) + "'; have the C program listen on sockets");
        } else if (contact.find(Contacts.PORT).isEmpty()
                || (contact.find(Contacts.ADDRESS).isEmpty()
                        && contact.find(Contacts.HOST).isEmpty())) {
            throw new AttrException("the EVPath contact lacks IP_PORT, or both IP_ADDR and IP_HOST");
        }
        return contact;
    }

    private static Dial attempt(AttrList contact, Deadline deadline) throws IOException {
        if (contact.has(Contacts.HOST)) {
            try {
                boolean alone = !contact.has(Contacts.ADDRESS) || deadline.remaining() < FIRST_CHOICE.toNanos();
                InetAddress host = Stream.of(InetAddress.getAllByName(contact.get(Contacts.HOST)))
                        .filter(Inet4Address.class::isInstance)
                        .findFirst()
                        .orElseThrow(
                                () -> new UnknownHostException(contact.get(Contacts.HOST) + " has no IPv4 address"));
                return attempt(contact, host, alone ? deadline : Deadline.after(FIRST_CHOICE));
            } catch (IOException e) {
                if (!contact.has(Contacts.ADDRESS)) {
                    throw e;
                }
            }
        }
        byte[] address = ByteBuffer.allocate(Integer.BYTES)
                .putInt(contact.get(Contacts.ADDRESS).intValue())
                .array();
        return attempt(contact, InetAddress.getByAddress(address), deadline);
    }

    private static Dial attempt(AttrList contact, InetAddress host, Deadline deadline) throws IOException {
        var line = new OutgoingConnection(
                new InetSocketAddress(host, contact.get(Contacts.PORT).intValue()));
        try {
            long manager = line.open(deadline);
            // EVPath reuses a few ports, and an event for a stone that a program lacks crashes it.
            if (contact.find(Contacts.MANAGER)
                    .filter(wanted -> (wanted & Integer.MAX_VALUE) != manager)
                    .isPresent()) {
                throw new IOException("another EVPath program listens there now");
            }
            return new Dial(line, contact.get(Contacts.STONE));
        } catch (IOException e) {
            line.close();
            throw new IOException(line.name + ": " + e.getMessage(), e);
        }
    }
}
