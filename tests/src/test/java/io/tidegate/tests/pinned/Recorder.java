package io.tidegate.tests.pinned;

import static io.tidegate.tests.support.Rig.PATIENCE;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.PullHold;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.tests.pinned.Piece.End;
import io.tidegate.tests.pinned.Piece.Kind;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/**
 * Makes the recordings for a new version, in a folder that must not exist yet. They hold the host's name, so it runs
 * under a made-up one:
 *
 * <pre>unshare -Uru sh -c 'hostname node7 &amp;&amp; java -cp "TEST_CLASS_PATH" io.tidegate.tests.pinned.Recorder FOLDER'</pre>
 */
final class Recorder {
    record Field(Block values) {}

    private Recorder() {}

    public static void main(String[] arguments) throws Exception {
        if (!Files.readString(Path.of("/proc/sys/kernel/hostname")).strip().equals("node7")) {
            throw new IllegalStateException("run this under the host name node7, as the class's comment shows");
        }
        Path folder = Files.createDirectory(Path.of(arguments[0]));
        AttrList settings = Story.settings(Files.writeString(folder.resolve("key"), "a key for recordings only\n"));
        recordConversation(settings, folder);
        recordContact(settings, folder);
        recordTrace(settings, folder);
    }

    private static void recordConversation(AttrList settings, Path folder) throws Exception {
        List<String> lines = new CopyOnWriteArrayList<>();
        try (var manager = ConnectionManager.open(settings);
                ServerSocket server = Loopback.server()) {
            manager.subscribe(Story.STREAM, Story.Reading.class).onEvent(event -> {});
            Contact listener = manager.listen(Loopback.ANY_PORT);
            var publisher = Loopback.start(() -> Story.publish(settings, Loopback.contactOf(server)));
            try (Socket near = Loopback.accept(server);
                    Socket far = Loopback.call(listener)) {
                // The dialler's messages are hello, propose and confirm; the listener's are hello and answer.
                var out = Loopback.start(() -> forward(End.DIALLER, 3, near, far, lines));
                var back = Loopback.start(() -> forward(End.LISTENER, 2, far, near, lines));
                CompletableFuture.allOf(publisher, out, back).get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            }
        }
        Files.write(folder.resolve("conversation.txt"), lines);
    }

    /** Notes each piece before it passes it on, so that no answer precedes its cause in the recording. */
    private static void forward(End end, int messages, Socket from, Socket to, List<String> lines) {
        try {
            try {
                for (int count = 0; ; count++) {
                    Kind kind = count < 2 ? Kind.values()[count] : count < 2 + messages ? Kind.MESSAGE : Kind.FRAME;
                    Piece piece = Piece.read(end, kind, from.getInputStream());
                    lines.add(piece.toString());
                    to.getOutputStream().write(piece.bytes());
                }
            } catch (EOFException closed) {
                to.shutdownOutput();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void recordContact(AttrList settings, Path folder) throws IOException {
        Path live = folder.resolve("live");
        try (var manager = ConnectionManager.open(settings)) {
            Contact contact = manager.listen(Loopback.ANY_PORT
                    .with(Key.text("advertise").list(), List.of("192.0.2.7:7000", "[2001:db8::7]:7001"))
                    .with(Key.text("contact-file"), live.toString()));
            Files.write(folder.resolve("contact.json"), Files.readAllBytes(live));
            Files.writeString(folder.resolve("contact.txt"), contact + "\n");
        }
    }

    private static void recordTrace(AttrList settings, Path folder) throws InterruptedException {
        AttrList traced = settings.merge(AttrList.parse("pull.period=100ms, pull.windows=0ms..20ms"))
                .with(Key.text("trace"), folder.resolve("trace.jsonl").toString());
        try (var receiver = ConnectionManager.open(traced);
                var sender = ConnectionManager.open(settings)) {
            receiver.subscribe("fields", Field.class).onEvent(event -> {});
            var fields = sender.publish("fields", Field.class);
            fields.connect(receiver.listen(Loopback.ANY_PORT));
            try (Block block = sender.allocate(24 << 10)) {
                fields.awaitHandled(fields.submit(new Field(block)), PATIENCE);
                PullHold hold = sender.holdPulls();
                long last = fields.submit(new Field(block));
                Thread.sleep(150);
                hold.close();
                fields.awaitHandled(last, PATIENCE);
            }
            fields.end();
        }
    }
}
