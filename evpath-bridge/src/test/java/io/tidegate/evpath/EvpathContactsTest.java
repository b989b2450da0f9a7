package io.tidegate.evpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvpathContactsTest {
    @Test
    void aLineIsReadAndWrittenBack() {
        String line = "7:AAMAAJTJ8o2qZQAAATkCmAEAAH/e55DEO8ASBw==";
        AttrList contact =
                AttrList.parse("IP_PORT=26026, IP_ADDR=2130706433, CM_CMANAGER_ID=118669371, evpath.stone=7");

        assertThat(EvpathContacts.parse(line + ":more\n")).isEqualTo(contact);
        assertThat(EvpathContacts.format(contact)).isEqualTo(line);
        assertThat(EvpathContacts.parse("-2147483647" + line.substring(1)).value("evpath.stone"))
                .contains(0x80000001L);
    }

    @Test
    void everyTypeOfValueComesBack() {
        AttrList all = AttrList.parse(
                "IP_HOST=\"nöde\", PEER_IP=5000000000, IP_INTERFACE=0.25, 0x00000001={opaque=\"0a0b0c\"}, 0x00000002={atom=IP_PORT}, 0x00000003={double=NaN}");

        assertThat(EvpathContacts.parse(EvpathContacts.format(all))).isEqualTo(all);
        assertThatThrownBy(() -> EvpathContacts.format(AttrList.parse("a=1|2"))).hasMessageContaining("'a' is a list");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "node7 26000",
                "1:AAMAAJTJ8o2q",
                "A",
                "99999999999:AAAAAA==",
                "9999999999:AAAAAA==",
                "AgAAAA=="
            })
    void otherTextIsRefused(String text) {
        assertThatThrownBy(() -> EvpathContacts.parse(text))
                .isInstanceOf(AttrException.class)
                .hasMessageContaining("is not an EVPath contact");
    }
}
