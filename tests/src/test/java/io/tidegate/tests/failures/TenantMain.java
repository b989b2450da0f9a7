package io.tidegate.tests.failures;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.EventInfo;
import io.tidegate.Publication;
import io.tidegate.PullHold;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/**
 * The program behind a {@link Tenant}. It answers each line, a command whose words are parted by tabs, with one line.
 * The main thread owns the latest publication and subscription, and shares the handler's findings.
 */
final class TenantMain {
    static final String DONE = "answer: ";
    static final String FAILED = "refusal: ";
    static final Duration PATIENCE = Duration.ofMinutes(3);
    /** A prime, so that bytes which land a power of two away from their place change the checksum. */
    private static final int PATTERN_BYTES = 1_000_003;

    private final ConnectionManager manager;
    private final AtomicLong handled = new AtomicLong();
    private final AtomicLong missed = new AtomicLong();
    private volatile CompletableFuture<Void> resumed = CompletableFuture.completedFuture(null);
    private volatile String last = "";
    private PullHold hold;
    private Publication<Load> publication;
    private Subscription<Load> subscription;

    record Load(byte[] array, Block block) {}

    private TenantMain(ConnectionManager manager) {
        this.manager = manager;
    }

    public static void main(String[] arguments) throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("the hook ran")));
        var main = new TenantMain(ConnectionManager.open(AttrList.parse(arguments[0])));
        var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = commands.readLine()) != null; ) {
            try {
                System.out.println(DONE + main.run(line.split("\t", -1)));
            } catch (Exception e) {
                e.printStackTrace();
                System.out.println(FAILED + e.toString().replace('\n', ' '));
            }
        }
        System.exit(0);
    }

    private Object run(String[] words) throws Exception {
        switch (words[0]) {
            case "subscribe" -> {
                handled.set(0);
                missed.set(0);
                subscription = manager.subscribe(words[1], Load.class, AttrList.parse(words[2]))
                        .onEvent(this::handle);
            }
            case "stall" -> resumed = new CompletableFuture<>();
            case "resume" -> resumed.complete(null);
            case "unsubscribe" -> subscription.close();
            case "unpublish" -> publication.close();
            case "awaitEnd" -> subscription.awaitEnd(Rig.PATIENCE);
            case "hold" -> hold = manager.holdPulls();
            case "release" -> hold.close();
            case "end" -> publication.end();
            case "reschedule" -> manager.reschedule(AttrList.parse(words[1]));
            default -> {
                return answer(words);
            }
        }
        return "";
    }

    private Object answer(String[] words) throws Exception {
        return switch (words[0]) {
            case "listen" -> manager.listen(AttrList.parse(words[1]));
            case "publish" -> {
                publication = manager.publish(words[1], Load.class);
                yield publication.connect(Contact.parse(words[2])).transport();
            }
            case "rejected" ->
                manager.connections().get(0).rejected().stream()
                        .map(status -> status.name() + ": " + status.reason().orElse(""))
                        .collect(Collectors.joining("; "));
            case "send" -> send(Long.parseLong(words[1]));
            case "offer" -> offer(Integer.parseInt(words[1]), Integer.parseInt(words[2]), Integer.parseInt(words[3]));
            case "last" -> last;
            case "handled" -> handled.get();
            case "missed" -> missed.get();
            case "waiting" -> manager.statistics().pulls().waiting();
            case "sendMemory" -> manager.statistics().sendMemoryUsed();
            case "receiveMemory" -> manager.statistics().receiveMemoryUsed();
            case "echo" -> Versions.echo(manager, Contact.parse(words[1]));
            default -> Introspection.answer(words);
        };
    }

    private void handle(Load load, EventInfo info) {
        resumed.join();
        last = load.block() == null ? "" : describe(load.block());
        missed.addAndGet(info.missed());
        handled.incrementAndGet();
    }

    private String send(long bytes) {
        var pattern = new byte[PATTERN_BYTES];
        new Random().nextBytes(pattern);
        var checksum = new CRC32C();
        try (Block block = manager.allocate(bytes)) {
            for (long at = 0; at < bytes; at += pattern.length) {
                byte[] part = bytes - at < pattern.length ? Arrays.copyOf(pattern, (int) (bytes - at)) : pattern;
                block.put(at, part);
                checksum.update(part);
            }
            publication.awaitHandled(publication.submit(new Load(new byte[0], block)), PATIENCE);
        }
        return describe(bytes, checksum);
    }

    /** Tries each event once, without waiting, and returns how many were accepted. */
    private int offer(int events, int arrayBytes, int blockBytes) {
        int accepted = 0;
        int refused = 0;
        var filling = new byte[blockBytes];
        while (accepted + refused < events) {
            try (Block block = blockBytes == 0 ? null : manager.allocate(blockBytes, Duration.ZERO)) {
                if (block != null) {
                    block.put(0, filling);
                }
                if (publication.trySubmit(new Load(new byte[arrayBytes], block)) > 0) {
                    accepted++;
                } else {
                    refused++;
                }
            } catch (DeadlineException e) {
                refused++;
            }
        }
        return accepted;
    }

    private static String describe(Block block) {
        var checksum = new CRC32C();
        for (ByteBuffer buffer : block.buffers()) {
            checksum.update(buffer);
        }
        return describe(block.length(), checksum);
    }

    private static String describe(long bytes, CRC32C checksum) {
        return bytes + " bytes with checksum " + checksum.getValue();
    }
}
