package io.tidegate.cli.base;

import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of a command that may listen. Filled in by the parser, then read on the same thread. */
public final class ListenOptions {
    @Option(
            names = "--listen",
            paramLabel = "ADDR",
            description = "Listen on HOST:PORT, INTERFACE:PORT or unix:PATH. Port 0 takes any, and A|B is both.")
    @Nullable
    String address;

    @Option(
            names = "--contact-file",
            paramLabel = "FILE",
            description = "Listen, by default on any loopback port, and write the contact to FILE.")
    @Nullable
    Path contactFile;

    /** Returns the attributes that the options set. */
    public AttrList settings() {
        AttrList settings = AttrList.empty();
        if (address != null) {
            settings = settings.with("address", address.contains("|") ? List.of(address.split("\\|", -1)) : address);
        }
        return contactFile == null ? settings : settings.with("contact-file", contactFile);
    }

    /** Checks that the command was told either to listen or to dial, and returns the peer if it is to dial. */
    public Optional<Contact> orDial(String dialOption, @Nullable String peer) {
        boolean listens = address != null || contactFile != null;
        if (peer == null && !listens) {
            throw new InputException("say how to meet the other end: " + dialOption
                    + " CONTACT to dial it, or --listen ADDR or --contact-file FILE to wait for it");
        }
        if (peer != null && listens) {
            throw new InputException(dialOption + " dials and " + (address != null ? "--listen" : "--contact-file")
                    + " listens; give only one of them");
        }
        return Optional.ofNullable(peer).map(Contact::parse);
    }
}
