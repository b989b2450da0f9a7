package io.tidegate.internal.statistics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrList;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowsTest {
    private static final Figures FIGURES = new Figures(
            "1@a",
            "007",
            1,
            2,
            3,
            4,
            5,
            6,
            33,
            true,
            List.of(new Figures.ConnectionRow("2@b", "ff", "b:7", "socket")),
            List.of(
                    new Figures.PublicationRow(
                            "s",
                            7,
                            true,
                            "/logs/s",
                            6,
                            true,
                            List.of(new Figures.SubscriberRow(
                                    "2@b",
                                    8,
                                    9,
                                    1,
                                    10,
                                    27,
                                    11,
                                    12,
                                    13,
                                    14,
                                    "block",
                                    "at-most-once",
                                    false,
                                    true,
                                    false,
                                    List.of("ff")))),
                    new Figures.PublicationRow("t", Long.MAX_VALUE, false, "", 0, false, List.of())),
            List.of(new Figures.SubscriptionRow("u*", "billing", 15, 16, 1, 17, 18, 28, 29, 30, List.of("2@b", "3@c"))),
            new Figures.PullsRow(
                    "pull.rate=1", Optional.of(19L), Optional.empty(), 20, 21, 22, 23, 24, 25, 26, 31, 32));

    @Test
    void whatIsWrittenIsReadBack() {
        List<AttrList> rows = new ArrayList<>();
        Rows.write(FIGURES, row -> rows.add(AttrList.readFrom(ByteBuffer.wrap(row.toBytes()))));
        assertThat(Rows.read(rows)).isEqualTo(FIGURES);
    }

    /** The frames and the JMX attributes have these names too. */
    @Test
    void theNamesAreThoseThatWerePublished() {
        assertThat(FIGURES.toJson().replace('"', '\''))
                .isEqualTo("{'name':'1@a','id':'007','takenAtMillis':1,'uptimeNanos':2,'sendMemoryUsed':3,"
                        + "'sendMemoryCap':4,'receiveMemoryUsed':5,'receiveMemoryCap':6,'replayMemoryUsed':33,'holdingPulls':true,"
                        + "'connections':[{'name':'2@b','id':'ff','address':'b:7','transport':'socket'}],"
                        + "'publications':[{'stream':'s','submitted':7,'ended':true,'log':'/logs/s','stored':6,'waitingForLog':true,'subscribers':[{'name':'2@b',"
                        + "'submitted':8,'delivered':9,'failed':1,'filtered':10,'unevaluated':27,'dropped':11,'queued':12,'backlogBytes':13,"
                        + "'queueLimit':14,'overflow':'block','delivery':'at-most-once','away':false,"
                        + "'holdingUp':true,'waitingForWindow':false,'peers':['ff']}]},"
                        + "{'stream':'t','submitted':9223372036854775807,'ended':false,'log':'','stored':0,'waitingForLog':false,'subscribers':[]}],"
                        + "'subscriptions':[{'stream':'u*','subscriber':'billing','received':15,'handled':16,'failed':1,'missed':17,'queued':18,'evaluated':28,'unevaluated':29,'handlerNanos':30,"
                        + "'publishers':['2@b','3@c']}],'pulls':{'schedule':'pull.rate=1','nextWindowNanos':19,"
                        + "'shortfall':null,'waiting':20,'backlogBytes':21,'chunksInFlight':22,'holdingPublishers':23,"
                        + "'pulledEvents':24,'pulledBytes':25,'failures':26,'windowNanos':31,'pullNanos':32}}");
    }

    @Test
    void anotherVersionMayAddAndLeaveOut() {
        Figures read = read(
                "part=manager, colour=red; part=publications, stream=s; part=stones, n=-1; part=subscribers, queued=3");
        assertThat(read.publications().get(0).subscribers().get(0).queued()).isEqualTo(3);
        assertThat(read.name()).isEmpty();
        assertThat(read.pulls().nextWindow()).isEmpty();
    }

    @Test
    void aPeersTextIsMadePrintable() {
        Figures read = Rows.read(List.of(
                AttrList.parse("part=manager").with("name", "\033[2J"),
                AttrList.parse("part=subscriptions"),
                AttrList.parse("part=publishers").with("name", "a\nb"),
                AttrList.parse("part=pulls").with("shortfall", "x".repeat(9000))));
        assertThat(read.name()).isEqualTo("\\u001b[2J");
        assertThat(read.subscriptions().get(0).publishers()).containsExactly("a\\nb");
        assertThat(read.pulls().shortfall().orElseThrow()).hasSize(512);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '!',
            value = {
                "part=pulls ! do not start with",
                "part=manager; part=subscribers ! subscribers out of place",
                "part=manager; part=manager ! manager out of place",
                "part=manager, uptimeNanos=-1 ! uptimeNanos",
                "part=manager, holdingPulls=3 ! holdingPulls",
                "part=manager; part=pulls, nextWindowNanos=soon ! nextWindowNanos",
                "name=x ! part"
            })
    void malformedRowsAreRefused(String rows, String complaint) {
        assertThatThrownBy(() -> read(rows)).hasMessageContaining(complaint);
    }

    private static Figures read(String rows) {
        return Rows.read(Stream.of(rows.split(";", -1)).map(AttrList::parse).toList());
    }
}
