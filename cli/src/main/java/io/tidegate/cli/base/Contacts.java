package io.tidegate.cli.base;

import io.tidegate.Contact;
import java.nio.file.Files;

/** Contacts as the user types them. */
public final class Contacts {
    private Contacts() {}

    /** Reads one, which is a folder if its name ends in a slash or there is one of that name. */
    public static Contact parse(String text) {
        Contact contact = Contact.parse(text);
        return contact.file().filter(Files::isDirectory).map(Contact::folder).orElse(contact);
    }
}
