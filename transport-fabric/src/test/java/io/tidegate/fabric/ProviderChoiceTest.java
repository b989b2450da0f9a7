package io.tidegate.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.attr.AttrList;
import io.tidegate.spi.UnavailableException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProviderChoiceTest {
    @Test
    void withNoneNamedBothEndsNeedTheDevice() throws Exception {
        assertThat(ProviderChoice.choose(having("local", "verbs", "efa"), having("local", "efa")))
                .containsExactly("local", "efa");
    }

    @Test
    void anEndThatNamesNoneAcceptsWhatTheOtherNames() throws Exception {
        assertThat(ProviderChoice.choose(naming("tcp"), having("local"))).containsExactly("tcp");
        assertThat(ProviderChoice.choose(having("local"), naming("shm|tcp"))).containsExactly("shm", "tcp");
    }

    @Test
    void twoListsMeetInTheDiallersOrder() throws Exception {
        assertThat(ProviderChoice.choose(naming("tcp|shm|local"), naming("local|tcp")))
                .containsExactly("tcp", "local");
    }

    @Test
    void aMismatchGivesBothEndsValues() {
        assertThatThrownBy(() -> ProviderChoice.choose(naming("tcp"), naming("local|shm")))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContainingAll("dialler has fabric.provider=tcp", "listener has fabric.provider=local|shm");
    }

    @Test
    void wishesThatSayNothingAreRefused() {
        assertThatThrownBy(() -> ProviderChoice.choose(AttrList.empty(), AttrList.empty()))
                .isInstanceOf(UnavailableException.class);
    }

    private static AttrList naming(String providers) {
        return ProviderChoice.wishes(AttrList.parse("fabric.provider=" + providers), List::of);
    }

    private static AttrList having(String... defaults) {
        return ProviderChoice.wishes(AttrList.empty(), () -> List.of(defaults));
    }
}
