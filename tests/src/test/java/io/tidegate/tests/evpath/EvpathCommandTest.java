package io.tidegate.tests.evpath;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.cli.CommandFixture;
import io.tidegate.tests.support.Child;
import java.io.IOException;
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
    void mistakesAreNamed() throws IOException {
        write("bad.json", "{\"name\": \"spot\", \"fields\": [{\"name\": \"row\", \"type\": \"int\"}]}");

        assertFails(
                tidegate("evpath send --to c --format bad.json"), 2, "bad.json: field 'spot.row': 'int' is neither");
        assertFails(tidegate("evpath receive --listen unix:s"), 2, "neither IPv6 nor Unix sockets");
        assertFails(tidegate("evpath receive --contact-file bad.json"), 2, "holds something else");
    }
}
