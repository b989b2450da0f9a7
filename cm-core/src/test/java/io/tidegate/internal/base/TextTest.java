package io.tidegate.internal.base;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TextTest {
    @Test
    void escapesWhatCouldForgeALineOrSteerATerminal() {
        assertThat(Text.printable("a\nb\u001b[2J\u202e\ud800 é😀")).isEqualTo("a\\nb\\u001b[2J\\u202e\\ud800 é😀");
    }

    @Test
    void cutsLongTextBetweenCharactersAndOnlyOnce() {
        String cut = Text.printable("😀".repeat(10_000));
        assertThat(cut).isEqualTo("😀".repeat(254) + "...").isEqualTo(Text.printable(cut));
        assertThat(Text.printable("x".repeat(512))).isEqualTo("x".repeat(512));
    }
}
