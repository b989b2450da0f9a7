package io.tidegate.tests.stage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A sender written from the documentation, which says things that the real one never would. */
class RefusalTest extends StageFixture {
    record Hello(int version, String transfer, boolean overwrite) {}

    enum Kind {
        FILE,
        ENTER,
        LEAVE
    }

    enum Action {
        DATA,
        KEEP
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Entry(
            Kind kind,
            byte[] name,
            long size,
            int mode,
            Instant modified,
            long origin,
            byte[] target,
            List<Attribute> attributes) {}

    record Attribute(String name) {}

    record Piece(long file, Action action, long offset, int length, int crc32c) {}

    record Batch(List<Entry> entries, List<Piece> pieces, Block data) {}

    record Reply(String reason) {}

    private static final int CRC32C_OF_DIGITS = 0xe3069283;

    private long transfers;

    @Test
    void whatWouldLeaveTheFolderOrDamageAFileIsRefusedAndTheReceiverRunsOn() throws IOException {
        Child receiver = receive("");
        var whole = new Piece(0, Action.DATA, 0, 9, CRC32C_OF_DIGITS);
        for (String name : List.of("..", ".", "", "../escaped", folder + "/escaped", "a\0b")) {
            assertThat(attempt(2, Kind.FILE, name, whole)).contains("refused the name");
        }
        assertThat(attempt(2, Kind.ENTER, "..", whole)).contains("refused the name");
        assertThat(attempt(2, Kind.LEAVE, "", whole)).contains("refused to leave");
        assertThat(attempt(1, Kind.FILE, "f", whole)).contains("version 1");
        assertThat(attempt(2, Kind.FILE, "f", new Piece(0, Action.DATA, 0, 9, 1)))
                .contains("checksum");
        assertThat(attempt(2, Kind.FILE, "f", new Piece(0, Action.DATA, 4, 9, CRC32C_OF_DIGITS)))
                .contains("out of place");
        assertThat(attempt(2, Kind.FILE, "f", new Piece(0, Action.DATA, 0, 10, 0)))
                .contains("not in its block");
        assertThat(attempt(2, Kind.FILE, "f", new Piece(0, Action.KEEP, 0, 0, 0)))
                .contains("no such file");
        assertThat(folder.resolve("out")).isEmptyDirectory();
        assertThat(folder.resolve("escaped")).doesNotExist();

        assertThat(attempt(2, Kind.FILE, "f", whole)).isEmpty();
        assertThat(folder.resolve("out/f")).hasContent("123456789");
        assertThat(run("stat -c %a out/f")).as("without the set-user-id bit").isEqualTo("755\n");
        assertThat(receiver.isAlive()).isTrue();
    }

    /** Offers one entry of nine bytes, sends one piece, and returns the reason for the failure, if any. */
    private String attempt(int version, Kind kind, String name, Piece piece) {
        Contact receiver = Contact.parse(folder.resolve("contact").toString());
        String transfer = HexFormat.of().toHexDigits(++transfers);
        try (var manager = ConnectionManager.open(AttrList.parse("transport=socket, redial-timeout=0s"))) {
            Publication<Hello> hello = manager.publish("stage", Hello.class);
            hello.connect(receiver);
            hello.submit(new Hello(version, transfer, false));
            hello.end();
            Subscription<Reply> replies = manager.subscribe("stage:replies:" + transfer, Reply.class)
                    .from(receiver)
                    .open();
            String reason = replies.next(Child.PATIENCE).reason();
            if (reason.isEmpty()) {
                Publication<Batch> batches = manager.publish("stage:batches:" + transfer, Batch.class);
                batches.connect(receiver);
                try (Block data = manager.allocate(9)) {
                    data.put(0, "123456789".getBytes(UTF_8));
                    batches.submit(new Batch(
                            List.of(new Entry(
                                    kind, name.getBytes(UTF_8), 9, 04755, Instant.EPOCH, 1, new byte[0], List.of())),
                            List.of(piece),
                            data));
                }
                batches.end();
            }
            for (Reply reply; (reply = replies.next(Child.PATIENCE)) != null; ) {
                reason = reply.reason();
            }
            return reason;
        }
    }
}
