package io.tidegate.cli;

import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.Exit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Publishes one line and stages one file in one JVM, so that the launcher can archive the classes they load. */
final class WarmUp {
    private WarmUp() {}

    public static void main(String[] args) {
        Exit.after(WarmUp::run);
    }

    private static int run() throws Exception {
        Path folder = Files.createTempDirectory("tidegate-warm-up-");
        Path key = Files.writeString(
                Files.createTempFile(folder, "key-", ""), UUID.randomUUID().toString());
        Path input = Files.writeString(folder.resolve("input"), "{\"a\":1,\"b\":0.5,\"c\":\"d\",\"e\":[true]}\n");
        Path contact = folder.resolve("contact");
        List.of(folder, key, input, contact).forEach(path -> path.toFile().deleteOnExit());
        String attrs = "--attrs=" + AttrList.parse("connect-timeout=10s").with("key-file", key);

        var sub = new FutureTask<>(() -> Main.run("sub", "s", "--contact-file", contact.toString(), attrs));
        new Thread(sub, "tidegate-warm-up").start();
        int status = Main.run("pub", "s", input.toString(), "--to", contact.toString(), attrs);
        status = Math.max(status, sub.get(10, TimeUnit.SECONDS));

        Path staged = folder.resolve("staged");
        List.of(staged, staged.resolve("input")).forEach(path -> path.toFile().deleteOnExit());
        var receive = new FutureTask<>(() ->
                Main.run("stage", "receive", staged.toString(), "--senders=1", "--contact-file=" + contact, attrs));
        new Thread(receive, "tidegate-warm-up").start();
        status = Math.max(status, Main.run("stage", "send", input.toString(), "--to=" + contact, attrs));
        return Math.max(status, receive.get(10, TimeUnit.SECONDS));
    }
}
