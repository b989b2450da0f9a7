package io.tidegate.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScheduleTest {
    private static final long MS = 1_000_000;

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            pull.period=1s, pull.windows=100ms..300ms|0..101ms;       0 s..101 ms and 100 ms..300 ms overlap
            pull.period=1s, pull.windows=0..1001ms;                   beyond the period of 1 s
            pull.period=1s, pull.windows=0..forever;                  beyond the period
            pull.period=1s, pull.windows=5ms..5ms;                    is empty
            pull.period=1s, pull.windows=();                          is empty
            pull.period=1s, pull.windows=900ms..100ms;                ends before it starts
            pull.period=1s, pull.windows=100ms;                       START..END
            pull.period=1s, pull.windows=0..100;                      needs a unit
            pull.period=1s, pull.windows=0..1ms, pull.base=noon;      expected an instant
            pull.period=0, pull.windows=0..1ms;                       more than 0
            pull.period=forever, pull.windows=0..1ms;                 at most 366 d
            pull.windows=0..1ms;                                      needs pull.period
            pull.period=1s;                                           needs pull.windows
            pull.base=2030-01-01T00:00:00Z;                           needs pull.windows
            pull.chunk=0;                                             at least one byte
            """)
    void aBadScheduleIsRefusedWithTheReason(String text, String reason) {
        assertThatThrownBy(() -> Schedule.from(AttrList.parse(text)))
                .isInstanceOf(AttrException.class)
                .hasMessageContainingAll("pull.", reason);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            transport=socket;                                 false
            pull.period=1s, pull.windows=0..400ms|400ms..1s;  false
            pull.period=1s, pull.windows=0..999ms;            true
            pull.chunk=1MiB;                                  true
            """)
    void onlyAScheduleThatCanDelayOrSplitRestricts(String text, boolean restricts) {
        assertThat(Schedule.from(AttrList.parse(text)).restricts()).isEqualTo(restricts);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            500ms..600ms|0..200ms;                              0;     0;    200
            500ms..600ms|0..200ms;                              200;   500;  600
            500ms..600ms|0..200ms;                              600;   1000; 1200
            500ms..600ms|0..200ms;                              -450;  -500; -400
            100ms..200ms|200ms..300ms;                          150;   100;  300
            0..100ms|900ms..1s;                                 950;   900;  1100
            0..100ms|900ms..1s;                                 1050;  900;  1100
            0..100ms, pull.base=2030-01-01T00:00:00.250Z;       0;     250;  350
            0..100ms, pull.base=+100000-01-01T00:00:00.250Z;    300;   250;  350
            """)
    void windowsRepeatFromTheBaseAndJoinWhereTheyTouch(String windows, long at, long opens, long shuts) {
        var schedule = Schedule.from(AttrList.parse("pull.period=1s, pull.windows=" + windows));
        assertThat(schedule.windows().atOrAfter(at * MS)).isEqualTo(new Span(opens * MS, shuts * MS));
    }
}
