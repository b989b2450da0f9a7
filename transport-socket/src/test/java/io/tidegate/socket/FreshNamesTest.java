package io.tidegate.socket;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FreshNamesTest {
    @Test
    void aNameIsSpeltAnewEachSecondForLongerThanTheJvmRemembers() {
        assertThat(spellings("node-7.Site"))
                .startsWith("node-7.Site")
                .doesNotHaveDuplicates()
                .allMatch("node-7.site"::equalsIgnoreCase);
    }

    @Test
    void aShortNamesFewSpellingsAreSpreadOutAndLiteralsAreLeftAlone() {
        assertThat(spellings("db").subList(7, 10)).containsExactly("db", "Db", "Db");
        assertThat(spellings("192.0.2.7")).containsOnly("192.0.2.7");
        assertThat(spellings("fe80::1%eth0")).containsOnly("fe80::1%eth0");
    }

    /** The cache hands out the very objects that it holds. */
    @Test
    void theJvmsCacheTellsSpellingsApartAndTheNameServiceDoesNot() throws Exception {
        InetAddress cached = InetAddress.getByName("localhost");

        assertThat(InetAddress.getByName(FreshNames.spelling("localhost", 1)))
                .isEqualTo(cached)
                .isNotSameAs(cached);
    }

    private static List<String> spellings(String host) {
        return LongStream.range(0, 32)
                .mapToObj(second -> FreshNames.spelling(host, second))
                .toList();
    }
}
