package io.tidegate.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.DynamicEvent;
import io.tidegate.Publication;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.wire.FrameType;
import io.tidegate.internal.wire.Messages;
import io.tidegate.spi.Frames;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The bytes of a socket, through its link, the connection and both its sides. The manager publishes {@code out}, and
 * subscribes to {@code typed} and {@code any*}. A HEARTBEAT makes it submit an event: with a flag, one to be pulled.
 */
public final class FramesTarget implements Target {
    private static final int GRANT = 128;
    private static final int DATA = 129;

    /** A fault that no check foresaw shows as its class, or as the words of a buffer. */
    private static final Pattern FORESEEN = Pattern.compile(
            "protocol error: (?!java\\.|newPosition|newLimit|capacity).*|The peer .*|it closed .*|it asked for .*");

    private final DrivenManager manager = new DrivenManager();
    private final Publication<Sample> out = manager.api.publish("out", Sample.class);
    private final DrivenManager.End witness;

    public FramesTarget() throws Exception {
        manager.api.subscribe("typed", Sample.class).inline(event -> {});
        manager.api.subscribe("any*", DynamicEvent.class).inline(event -> {});
        witness = manager.connect("witness");
    }

    @Override
    public List<byte[]> seeds() {
        return Stream.of(
                        publishing(),
                        announcing(),
                        subscribing("delivery=at-least-once"),
                        subscribing("group=g"),
                        pulling(),
                        asking())
                .map(Script::bytes)
                .toList();
    }

    @Override
    public boolean take(byte[] input) throws Exception {
        try (var log = new Log()) {
            String ending;
            try (DrivenManager.End peer = manager.connect("fuzzer")) {
                play(input, peer);
                ending = peer.session.isOpen() ? null : peer.session.endReason();
            }
            witness.send(new Script().numbers(FrameType.LIST, 0, 1));
            assertThat(witness.wire.takeFrames(FrameType.LISTED))
                    .as("%s", log.lines())
                    .hasSize(1);
            log.lines().forEach(Target::assertPrintable);
            if (ending != null) {
                Target.assertPrintable(ending);
                assertThat(ending).matches(FORESEEN);
                assertThat(log.lines())
                        .filteredOn(line -> line.contains(" - closing the connection to fuzzer"))
                        .hasSize(ending.startsWith("it closed") ? 0 : 1);
            }
            return ending == null;
        }
    }

    @Override
    public void close() throws Exception {
        manager.close();
    }

    /** Frames arrive together, up to one that needs the manager to have answered. */
    private void play(byte[] input, DrivenManager.End peer) {
        ByteBuffer frames = Target.buffer(input);
        int sent = 0;
        for (int at = 0; at + Frames.HEADER <= input.length; ) {
            long header = frames.getLong(at);
            int type = Frames.type(header);
            if (type == FrameType.HEARTBEAT
                    || type >= GRANT
                    || (type >= FrameType.RESPONSE && type <= FrameType.DECLINE)) {
                peer.send(Arrays.copyOfRange(input, sent, at));
                sent = at;
            }
            if (Frames.type(header) == FrameType.HEARTBEAT) {
                out.trySubmit(Sample.of(Frames.flags(header) == 0 ? "t" : "t".repeat(DrivenManager.PIGGYBACK_LIMIT)));
            }
            at += Math.max(Frames.HEADER, Frames.padded(Frames.length(header)));
        }
        peer.send(Arrays.copyOfRange(input, sent, input.length));
    }

    private static Script publishing() {
        byte[] record = Sample.bytes(Sample.of("t"));
        return new Script()
                .describe(Sample.of("t"))
                .open("typed", 1)
                .event(1, record)
                .event(2, record)
                .eventAfterGap(2, 5, record)
                .spilled(true, 6, AttrList.parse("a=1"), record)
                .numbers(FrameType.ASK, 0, 6)
                .numbers(FrameType.DRAINED, 0, 6)
                .numbers(FrameType.END, 0, 0)
                .numbers(FrameType.WITHDRAW, 0, 1);
    }

    private static Script announcing() {
        byte[] record = Sample.bytes(Sample.dynamic());
        byte[] padded = new Script().spilled(false, 2, AttrList.empty(), record).bytes();
        byte[] head = Arrays.copyOf(padded, Frames.length(Target.buffer(padded).getLong(0)));
        return new Script()
                .open("any1", 0)
                .describe(Sample.dynamic())
                .spilled(true, 1, AttrList.empty(), record) // so that the pulls find memory mapped
                .frame(FrameType.REQUEST, 0, 0, Script.words(1, record.length, head.length), head)
                .numbers(FrameType.HOLD, 0, 1)
                .numbers(FrameType.HOLD, 0, 0)
                .numbers(FrameType.CANCEL, 0, 1)
                .frame(FrameType.REQUEST, 0, 0, Script.words(2, record.length, head.length), head)
                .frame(DATA, 0, 0, Script.words(2, 0), record);
    }

    private static Script subscribing(String options) {
        return new Script()
                .subscribe(1, "o*", options + ", identity=3, queue=4096, where=\"n > 1\"")
                .numbers(FrameType.ACCEPT, 0)
                .numbers(FrameType.HEARTBEAT, 0)
                .numbers(FrameType.HEARTBEAT, 0)
                .ack(8, 1, 1, 1)
                .message(0, new Messages.Failed(2, Messages.Cause.HANDLER, "it threw"))
                .ack(16, 2, 2, 2)
                .numbers(FrameType.RECEIVED, 0)
                .message(0, new Messages.Close(Messages.Cause.OTHER, "", false))
                .numbers(FrameType.UNSUBSCRIBE, 0, 1);
    }

    private static Script pulling() {
        return new Script()
                .subscribe(1, "out", "overflow=latest")
                .numbers(FrameType.ACCEPT, 0)
                .frame(FrameType.HEARTBEAT, 1, 0)
                .numbers(GRANT, 0, 1, 0, 100)
                .numbers(FrameType.DECLINE, 0, 1)
                .numbers(FrameType.RESPONSE, 0, 1);
    }

    private static Script asking() {
        return new Script()
                .numbers(FrameType.LIST, 0, 1)
                .numbers(FrameType.REPORT, 0, 1)
                .frame(FrameType.SCHEDULE, 3, 0, Script.words(1000))
                .numbers(FrameType.HELD, 0, 1)
                .message(0, new Messages.Refuse(1, "typed", "no"))
                .subscribe(1, "absent", "");
    }
}
