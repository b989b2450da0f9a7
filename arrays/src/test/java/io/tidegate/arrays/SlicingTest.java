package io.tidegate.arrays;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SlicingTest {
    private static final Variable HEAT = Variable.of("heat", ElementType.DOUBLE, 10, 20);

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "heat; [0:10, 0:20]",
                "heat[3]; [3:4, 0:20]",
                " heat [ -1 , 2:-2:5 ] ; [9:10, 2:18:5]",
                "heat[::3,5:]; [0:10:3, 5:20]"
            })
    void slicesMeanWhatTheyDoInNumpy(String text, String box) {
        assertThat(Slicing.parse(text).name()).isEqualTo("heat");
        assertThat(Slicing.parse(text).of(HEAT)).hasToString(box);
    }

    @ParameterizedTest
    @ValueSource(strings = {"heat[10]", "heat[-11]", "heat[:,:21]", "heat[5:3]", "heat[:,:,0]"})
    void whatLiesOutsideTheShapeIsAnError(String text) {
        assertThatThrownBy(() -> Slicing.parse(text).of(HEAT))
                .hasMessage(text + " does not lie within double heat[10, 20]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "[0]", "heat[", "heat[]", "heat[::-1]", "heat[::0]", "heat[x]", "heat[1][2]"})
    void whatIsMalformedIsRefused(String text) {
        assertThatThrownBy(() -> Slicing.parse(text)).hasMessageContaining("is no selection");
    }
}
