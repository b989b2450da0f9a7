package io.tidegate.attr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyTest {
    private enum Overflow {
        BLOCK,
        DROP_OLDEST
    }

    private static final Key<List<String>> TRANSPORT = Key.text("transport").list();
    private static final Key<Long> QUEUE = Key.size("queue").withDefault(4096L);
    private static final Key<Long> RETAIN = Key.integer("retain", 0, 9);
    private static final Key<Duration> PERIOD = Key.duration("pull.period");
    private static final Key<Overflow> OVERFLOW = Key.choice("overflow", Overflow.class);
    private static final Key<Boolean> TLS = Key.bool("tls");
    private static final Key<Path> FILE = Key.path("file");
    private static final Key<AttrList> SITE = Key.nested("site");
    private static final Key<UUID> RUN = Key.of("run", UUID::fromString);
    private static final List<Key<?>> KEYS = List.of(TRANSPORT, QUEUE, RETAIN, PERIOD, OVERFLOW, TLS, FILE, SITE, RUN);

    @Test
    void typedValuesComeBackThroughText() {
        assertComesBack(TRANSPORT, List.of("a|b"));
        assertComesBack(TRANSPORT, List.of());
        assertComesBack(QUEUE, Long.MAX_VALUE);
        assertComesBack(RETAIN, 9L);
        assertComesBack(PERIOD, Duration.ofSeconds(3600, 1));
        assertComesBack(PERIOD, Units.FOREVER);
        assertComesBack(OVERFLOW, Overflow.DROP_OLDEST);
        assertComesBack(TLS, true);
        assertComesBack(FILE, Path.of("a b/c,d"));
        assertComesBack(SITE, AttrList.parse("rack=7"));
        assertComesBack(RUN, new UUID(1, 2));
    }

    @Test
    void aValueThatTheKeyWouldRefuseCannotBeSet() {
        assertThatThrownBy(() -> AttrList.empty().with(RETAIN, 10L)).hasMessageContaining("from 0 to 9");
    }

    @Test
    void textKeysSeeScalarsAsTheyWereTyped() {
        assertThat(AttrList.parse("transport=7|true|0.0001|1.10").get(TRANSPORT))
                .containsExactly("7", "true", "0.0001", "1.10");
    }

    @Test
    void listKeysTakeOneValueOrTextWithBars() {
        assertThat(AttrList.parse("transport=a").get(TRANSPORT)).containsExactly("a");
        assertThat(AttrList.fromJson("{\"transport\": \"a | b\"}").get(TRANSPORT))
                .containsExactly("a", "b");
    }

    @Test
    void onlyGetUsesTheDefault() {
        assertThat(AttrList.empty().get(QUEUE)).isEqualTo(4096);
        assertThat(AttrList.empty().find(QUEUE)).isEmpty();
        assertThat(AttrList.empty().has(QUEUE)).isFalse();
        assertThatThrownBy(() -> AttrList.empty().get(RETAIN)).hasMessageContaining("'retain' is required");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            trasnport=a;          unknown attribute 'trasnport'; did you mean 'transport'?
            period=1s;            unknown attribute 'period';    did you mean 'pull.period'?
            colour=red;           unknown attribute 'colour';    expected one of file, overflow,
            overflow=DROP_OLDEST; overflow=DROP_OLDEST;          did you mean 'drop-oldest'?
            overflow=never;       overflow=never;                expected one of block, drop-oldest
            queue=lots;           queue=lots;                    expected a size
            queue=1|2;            queue=1|2;                     expected a single value
            retain=1.5;           retain=1.5;                    whole number from 0 to 9
            retain=-1;            retain=-1;                     whole number from 0 to 9
            pull.period=5;        pull.period=5;                 needs a unit
            tls=yes;              tls=yes;                       true or false
            file="";              file="";                       expected a path
            site=7;               site=7;                        in braces
            run=x;                run=x;                         Invalid UUID
            transport="a|";       transport="a|";                none of them empty
            """)
    void validationNamesTheFaultAndTheRemedy(String text, String fault, String remedy) {
        assertThatThrownBy(() -> AttrList.parse(text).validate(KEYS))
                .isInstanceOf(AttrException.class)
                .hasMessageContainingAll(fault, remedy);
    }

    private static <T> void assertComesBack(Key<T> key, T value) {
        var list = AttrList.parse(AttrList.empty().with(key, value).toString());
        list.validate(KEYS);
        assertThat(list.get(key)).isEqualTo(value);
    }
}
