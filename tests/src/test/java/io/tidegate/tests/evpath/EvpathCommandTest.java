package io.tidegate.tests.evpath;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.evpath.EvpathContacts;
import io.tidegate.evpath.wire.Contacts;
import io.tidegate.evpath.wire.Frames;
import io.tidegate.tests.cli.CommandFixture;
import io.tidegate.tests.support.Child;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The two commands, with each other. */
class EvpathCommandTest extends CommandFixture {
    @Test
    void sendMayStartFirstAndReceiveLeavesAfterItsCount() throws IOException {
        write(
                "spot.json",
                "\uFEFF{\"name\": \"spot\",\r\n\"fields\": [{\"name\": \"row\", \"type\": \"integer\"}]}\r\n");
        write("in.csv", "row,other\n1,a\n2,b\n");
        Child send = tidegate("evpath send in.csv --to run/c --format spot.json");

        Child receive = tidegate("evpath receive --contact-file run/c --count 2 --with-attributes");

        assertThat(receive.awaitSuccess().out().lines())
                .hasSize(2)
                .endsWith("{\"attributes\":{\"evpath.struct\":\"spot\",\"evpath.stone\":0},\"event\":{\"row\":2}}");
        send.awaitSuccess();
        assertThat(folder.resolve("run/c")).doesNotExist();
    }

    @Test
    void aSenderThatIsLostInTheMiddleOfAnEventIsPassedOnAsARestart() throws IOException {
        write("spot.json", "{\"name\": \"spot\", \"fields\": [{\"name\": \"row\", \"type\": \"integer\"}]}");
        Child receive = tidegate("evpath receive --contact-file c --quiet --stream s --stream-contact-file s");
        Child sub = tidegate("sub s --from s");
        receive.awaitErr("waiting for EVPath senders");
        int port = EvpathContacts.parse(Files.readString(folder.resolve("c")).strip())
                .get(Contacts.PORT)
                .intValue();
        byte[] frames = Recorded.frames();
        try (var sender = new Socket(InetAddress.getLoopbackAddress(), port)) {
            sender.setSoTimeout((int) Child.PATIENCE.toMillis());
            sender.getOutputStream().write(Frames.handshake(5, false).array());
            assertThat(sender.getInputStream().readNBytes(20)).hasSize(20);
            sender.getOutputStream().write(frames, 0, frames.length - 1);
        }
        receive.awaitErr("in the middle of a frame");

        tidegate("evpath send --to c --format spot.json")
                .writeLine("{\"row\":1}")
                .closeInput();

        sub.awaitOut("{\"row\":1}");
        assertThat(sub.awaitErr("has restarted, or its source has")).contains(receive.pid() + "@");
    }

    @Tag("long")
    @Test
    void aClosedOutputThatCutsAStreamShortIsAFailure() throws IOException {
        write("spot.json", "{\"name\": \"spot\", \"fields\": [{\"name\": \"row\", \"type\": \"integer\"}]}");
        Child receive = shell(
                "(tidegate evpath receive --contact-file c --stream s --stream-contact-file s; echo status $? >&2) | true");
        Child sub = tidegate("sub s --from s");
        tidegate("evpath send --to c --format spot.json")
                .writeLine("{\"row\":1}")
                .closeInput();

        assertThat(receive.awaitSuccess().err()).contains("the stream is cut short", "status 1");
        assertThat(sub.awaitExit()).isEqualTo(1);
    }

    @Test
    void mistakesAreNamed() throws IOException {
        write("bad.json", "{\"name\": \"spot\", \"fields\": [{\"name\": \"row\", \"type\": \"int\"}]}");

        assertFails(
                tidegate("evpath send --to c --format bad.json"), 2, "bad.json: field 'spot.row': 'int' is neither");
        assertFails(tidegate("evpath receive --listen unix:s"), 2, "neither IPv6 nor Unix sockets");
        assertFails(tidegate("evpath receive --contact-file bad.json"), 2, "holds something else");
    }
}
