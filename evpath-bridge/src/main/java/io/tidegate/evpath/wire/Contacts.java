package io.tidegate.evpath.wire;

import io.tidegate.FormatException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.base.Text;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Contact strings, and the {@code stone:contact} line. */
public final class Contacts {
    public static final Key<Long> STONE = Key.integer(Attributes.OWN + "stone", 0, 0xffffffffL);
    public static final Key<Long> PORT = Key.integer("IP_PORT", 1, 65535);
    public static final Key<Long> ADDRESS = Key.integer("IP_ADDR", Integer.MIN_VALUE, Integer.MAX_VALUE);
    public static final Key<String> HOST = Key.text("IP_HOST");
    public static final Key<Long> MANAGER = Key.integer("CM_CMANAGER_ID", Integer.MIN_VALUE, Integer.MAX_VALUE);
    public static final Key<String> TRANSPORT = Key.text("CM_TRANSPORT").withDefault("sockets");

    /** EVPath's examples append further parts. */
    private static final Pattern LINE = Pattern.compile("(?:(-?\\d{1,10}):)?([A-Za-z0-9+/]+=*)(?::.*)?");

    private static final Atoms ATOMS = new Atoms(List.of());

    private Contacts() {}

    public static AttrList parse(String text) {
        Matcher line = LINE.matcher(text.strip());
        if (!line.matches()) {
            throw malformed(text, "expected base64, perhaps after a stone number and a colon");
        }
        try {
            AttrList contact =
                    Attributes.read(ByteBuffer.wrap(Base64.getDecoder().decode(line.group(2))), ATOMS);
            if (line.group(1) == null) {
                return contact;
            }
            // C prints a global stone's number, whose top bit is set, as a negative one.
            long stone = Long.parseLong(line.group(1));
            return contact.with(STONE, stone < 0 && stone == (int) stone ? stone & 0xffffffffL : stone);
        } catch (IllegalArgumentException | FormatException e) {
            throw malformed(text, String.valueOf(e.getMessage()));
        }
    }

    public static String format(AttrList contact) {
        return contact.find(STONE).map(stone -> stone + ":").orElse("")
                + Base64.getEncoder().encodeToString(Attributes.write(contact));
    }

    private static AttrException malformed(String text, String why) {
        return new AttrException("'" + Text.printable(text) + "' is not an EVPath contact: " + why);
    }
}
