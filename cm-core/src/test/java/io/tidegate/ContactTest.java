package io.tidegate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ContactTest {
    @ParameterizedTest
    @ValueSource(strings = {"node7:7000", "[::1]:7000", "[fe80::1%eth0]:1", "unix:/tmp/a b.sock", "tidegate:7000"})
    void anAddressPrintsAsItself(String address) {
        Contact contact = Contact.parse(" " + address + "\r\n");
        assertThat(contact.file()).isEmpty();
        assertThat(contact).hasToString(address);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sim.contact", "run/sim.contact", "./node7:7000", "../up", "7000"})
    void anythingElseIsAFileThatNeedNotExist(String path) {
        Contact contact = Contact.parse(path);
        assertThat(contact.file()).isPresent();
        assertThat(contact).isEqualTo(Contact.of(Path.of(path))).isEqualTo(Contact.parse(contact.toString()));
    }

    @Test
    void theContactStringNeedsNoQuotingAndParsesBack() {
        Contact contact = Contact.of(AttrList.empty()
                .with("address", List.of("[::1]:7000", "unix:/tmp/$(x) 'é'+%|;.sock", "10.0.0.7:7000"))
                .with("run", "0123")
                .with("host", "node7"));
        assertThat(contact.toString()).matches("[A-Za-z0-9%+=:/._-]+");
        assertThat(Contact.parse(contact.toString())).isEqualTo(contact).hasSameHashCodeAs(contact);
    }

    @Test
    void unknownFieldsAreIgnored() {
        assertThat(Contact.parse("tidegate:1+colour=red+address=a:1")).isEqualTo(Contact.parse("a:1"));
        assertThat(Contact.of(AttrList.parse("address=a:1, colour=red"))).isEqualTo(Contact.parse("a:1"));
    }

    @ParameterizedTest
    @CsvSource({
        "'', one line",
        "node7:0, 1 to 65535",
        "node7:99999999999, 1 to 65535",
        ":7000, needs a host",
        "::1:7000, [::1]:7000",
        "unix:, lacks a path",
        "tidegate:2+address=a:1, upgrade",
        "tidegate:1+run=0, cut short",
        "tidegate:1+address=%5, cut short",
        "tidegate:1+address=a%0Ab, printable"
    })
    void badTextSaysWhatIsWrong(String text, String advice) {
        assertThatThrownBy(() -> Contact.parse(text))
                .isInstanceOf(AttrException.class)
                .hasMessageContaining(advice);
    }
}
