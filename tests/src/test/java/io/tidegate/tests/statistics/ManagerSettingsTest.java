package io.tidegate.tests.statistics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManagerSettingsTest {
    private static ConnectionManager open(String settings) {
        return ConnectionManager.open(AttrList.parse("transport=socket, auth=none, " + settings));
    }

    @Test
    void peersAndStatisticsShowTheName() {
        try (var named = open("name=sim-7");
                var viewer = open("name=viewer")) {
            Contact contact = named.listen();

            assertThat(viewer.connect(contact).peer().name()).isEqualTo("sim-7");
            assertThat(viewer.statistics(contact).name()).isEqualTo("sim-7");
        }
    }

    @Test
    void aDiallerIsToldOfTheConnectionLimitAndGetsInOnceAnotherLeaves() {
        try (var listener = open("connection-limit=1");
                var second = open("name=second")) {
            Contact contact = listener.listen();
            try (var first = open("name=first")) {
                first.connect(contact);
                assertThatThrownBy(() -> second.connect(contact))
                        .isExactlyInstanceOf(TidegateException.class)
                        .hasMessageContaining("connection-limit of 1");
            }
            await().atMost(Duration.ofSeconds(30))
                    .ignoreException(TidegateException.class)
                    .until(() -> second.connect(contact).isOpen());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"name=other", "connection-limit=5"})
    void aCallCannotSetThem(String setting) {
        try (var manager = open("name=one")) {
            assertThatThrownBy(() -> manager.listen(AttrList.parse(setting)))
                    .isInstanceOf(AttrException.class)
                    .hasMessageContaining("whole manager");
        }
    }
}
