package io.tidegate.tests.pinned;

import static io.tidegate.tests.support.Rig.PATIENCE;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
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
 * Records the conversation of a new protocol version, given the pinned key and the file to write. It holds the host's name, so it runs
 * under a made-up one:
 *
 * <pre>unshare -Uru sh -c 'hostname node7 &amp;&amp; java -cp "TEST_CLASS_PATH" io.tidegate.tests.pinned.Recorder KEY FILE'</pre>
 */
final class Recorder {
    private Recorder() {}

    public static void main(String[] arguments) throws Exception {
        if (!Files.readString(Path.of("/proc/sys/kernel/hostname")).strip().equals("node7")) {
            throw new IllegalStateException("run this under the host name node7, as the class's comment shows");
        }
        recordConversation(Story.settings(Path.of(arguments[0])), Path.of(arguments[1]));
    }

    private static void recordConversation(AttrList settings, Path file) throws Exception {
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
        Files.write(file, lines);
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
}
