package io.tidegate.evpath;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.evpath.wire.Contacts;

/**
 * Reads and writes EVPath's contact strings as attribute lists, with EVPath's own names: {@code IP_ADDR}, {@code
 * IP_PORT} and so on. The stone of a {@code stone:contact} line is {@code evpath.stone}. Any thread may call it.
 */
public final class EvpathContacts {
    private EvpathContacts() {}

    /**
     * {@return the attributes of a contact string, or of a <code>stone:contact</code> line}
     *
     * @throws AttrException if the text is neither
     */
    public static AttrList parse(String text) {
        return Contacts.parse(text);
    }

    /**
     * {@return the contact string, after the stone and a colon if the attributes name one}
     *
     * @throws AttrException if EVPath has no type for a value
     */
    public static String format(AttrList contact) {
        return Contacts.format(contact);
    }
}
