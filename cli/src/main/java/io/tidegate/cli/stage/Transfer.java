package io.tidegate.cli.stage;

import io.tidegate.cli.stage.Wire.Hello;

/** What the parts of one transfer share at the receiver. Each part is thread-safe. */
record Transfer(
        String name,
        Destination destination,
        Notices notices,
        Metadata metadata,
        Replacements replacements,
        Copies copies,
        boolean quick) {
    static Transfer of(Hello hello, String sender, Destination destination) {
        var notices = new Notices("sender " + sender + ": ", hello.dryRun());
        return new Transfer(
                hello.transfer(),
                destination,
                notices,
                new Metadata(notices),
                new Replacements(destination.provenance, notices, hello.overwrite(), hello.removesSource()),
                new Copies(destination),
                hello.quick());
    }
}
