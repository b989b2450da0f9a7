package io.tidegate.internal.handshake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.spi.Carrier;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Openers that talk over loopback with a key of their own, and what they log. */
abstract class OpenerFixture {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    @TempDir
    Path folder;

    private final List<End> ends = new ArrayList<>();
    private final ByteArrayOutputStream log = new ByteArrayOutputStream();
    private final PrintStream standardError = System.err;

    @BeforeEach
    void captureLog() throws IOException {
        Files.writeString(folder.resolve("key"), "right");
        Files.writeString(folder.resolve("other-key"), "wrong");
        System.setErr(new PrintStream(log, true, UTF_8));
    }

    @AfterEach
    void closeAll() throws IOException {
        try {
            for (End end : ends) {
                end.opener.close();
                for (var channel : end.connector.channels) {
                    channel.close();
                }
            }
        } finally {
            System.setErr(standardError);
        }
        assertThat(logged("ERROR")).isEmpty();
    }

    List<String> logged(String text) {
        return log.toString(UTF_8).lines().filter(line -> line.contains(text)).toList();
    }

    static void until(Callable<Boolean> condition) {
        await().atMost(PATIENCE).pollInterval(Duration.ofMillis(5)).until(condition);
    }

    static Throwable failureOf(CompletableFuture<Opened> dial) {
        Throwable failure = catchThrowable(() -> dial.get(60, SECONDS));
        assertThat(failure).hasCauseInstanceOf(TidegateException.class);
        return failure.getCause();
    }

    /** Returns the message of a failure that did not wait for the deadline. */
    static String refusal(CompletableFuture<Opened> dial) {
        Throwable failure = failureOf(dial);
        assertThat(failure).isExactlyInstanceOf(TidegateException.class);
        return failure.getMessage();
    }

    final class End {
        final LoopbackConnector connector = new LoopbackConnector();
        final ScriptedCarrier fast = new ScriptedCarrier("fast", "near", "far");
        final ScriptedCarrier plain = new ScriptedCarrier("plain", "");
        final BlockingQueue<Opened> accepted = new LinkedBlockingQueue<>();
        final Opener opener;

        End() {
            this("");
        }

        End(String settings) {
            Map<String, Carrier> carriers = new LinkedHashMap<>();
            carriers.put("fast", fast);
            carriers.put("plain", plain);
            AttrList keyed = AttrList.empty().with(HandshakeKeys.KEY_FILE, folder.resolve("key"));
            opener = new Opener(keyed.merge(AttrList.parse(settings)), List.of(connector), carriers, accepted::add);
            ends.add(this);
        }

        Contact listen() {
            return opener.listen(AttrList.empty());
        }

        CompletableFuture<Opened> dial(Contact contact) {
            return opener.dial(contact, AttrList.empty(), PATIENCE);
        }

        Opened connect(Contact contact) throws Exception {
            return dial(contact).get(60, SECONDS);
        }

        Opened next() throws InterruptedException {
            Opened opened = accepted.poll(30, SECONDS);
            assertThat(opened).isNotNull();
            return opened;
        }
    }
}
