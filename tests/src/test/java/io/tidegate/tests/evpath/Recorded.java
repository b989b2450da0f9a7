package io.tidegate.tests.evpath;

import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;

/** What {@code peer send} sends to stone 3: its bytes after the handshake, and its values. */
public final class Recorded {
    static final String SURVEY = """
            {"tiny":-128,"port":65535,"ticks":-9223372036854775808,"mask":4294967295,"hash":18446744073709551615,\
            "ratio":1.5,"grade":65,"ready":1,"phase":2,"unit":[107,80,97,0],"corners":[1,2,3,-4],"title":"tides",\
            "absent":null,"boss":{"rank":0,"host":"head"},"n":2,\
            "crew":[{"rank":1,"host":"n1"},{"rank":2,"host":"node2"}],"tags":["","hét"],"pixels":[0,127,128,255],\
            "none":0,"empty":[],"peak":{"row":-3,"weight":0.125},"trough":null,"limit":9}""";
    static final String CHAIN = "{\"value\":10,\"next\":{\"value\":20,\"next\":{\"value\":30,\"next\":null}}}";
    static final String SPOT = "{\"row\":-3,\"weight\":0.125}";
    static final List<String> ALL = List.of(SURVEY, CHAIN, SPOT, SPOT);
    static final AttrList ATTRIBUTES = AttrList.parse("rank=-7, bytes=1099511627776, dt=0.5, site=pier");
    static final String CHAIN_LAYOUT = """
            {"name": "chain", "fields": [{"name": "value", "type": "integer"}, {"name": "next", "type": "*chain"}]}""";

    private Recorded() {}

    static Path file(String name) {
        return Path.of(System.getProperty("tidegate.root"), "tests/src/test/resources/io/tidegate/tests/evpath", name);
    }

    public static String surveyLayout() throws IOException {
        return Files.readString(file("survey.json"));
    }

    public static byte[] frames() throws IOException {
        return HexFormat.of().parseHex(Files.readString(file("peer-send.hex")).replaceAll("\\s", ""));
    }
}
