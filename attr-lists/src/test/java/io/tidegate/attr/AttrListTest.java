package io.tidegate.attr;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class AttrListTest {
    @Test
    void changesMakeACopyAndKeepTheOrder() {
        var original = AttrList.parse("b=1, a=2");
        assertThat(original.with("c", 3).with("b", 4)).hasToString("b=4, a=2, c=3");
        assertThat(original.without("b")).hasToString("a=2");
        assertThat(original).hasToString("b=1, a=2");
        assertThatThrownBy(() -> original.names().clear()).isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void aCallersCollectionIsCopied() {
        var items = new ArrayList<>(List.of(1, 2));
        var list = AttrList.empty().with("n", items);
        items.clear();
        assertThat(list.value("n")).contains(List.of(1L, 2L));
    }

    @Test
    void equalityIgnoresOrderButNotType() {
        assertThat(AttrList.parse("a=1, b=2"))
                .isEqualTo(AttrList.parse("b=2, a=1"))
                .hasSameHashCodeAs(AttrList.parse("b=2, a=1"))
                .isNotEqualTo(AttrList.parse("a=\"1\", b=2"));
    }

    @Test
    void everydayJavaTypesAreConverted() {
        var list = AttrList.empty()
                .with("f", 0.1f)
                .with("d", Duration.ofMillis(1500))
                .with("p", Path.of("run/a"))
                .with("e", TimeUnit.DAYS);
        assertThat(list).hasToString("f=0.1, d=1500ms, p=run/a, e=days");
    }

    @Test
    void valuesThatSomeFormWouldLoseAreRefused() {
        for (Object value : new Object[] {null, Double.NaN, new int[1], "\ud800"}) {
            assertThatThrownBy(() -> AttrList.empty().with("x", value)).isInstanceOf(AttrException.class);
        }
        assertThatThrownBy(() -> AttrList.empty().with("", 1)).isInstanceOf(AttrException.class);
    }

    @Test
    void mergeIsDeepAndReplacesLists() {
        var merged = AttrList.parse("t=a|b, site={rack=1, row=2}, keep=1")
                .merge(AttrList.parse("site={row=3, slot=4}, t=c"));
        assertThat(merged).hasToString("t=c, site={rack=1, row=3, slot=4}, keep=1");
    }

    @Test
    void aPatternMatchesASubsetAtEveryDepth() {
        var list = AttrList.parse("a=1, site={rack=1, row=2}");
        assertThat(list.matches(AttrList.empty())).isTrue();
        assertThat(list.matches(AttrList.parse("site={row=2}"))).isTrue();
        assertThat(list.matches(AttrList.parse("site={row=1}"))).isFalse();
        assertThat(list.matches(AttrList.parse("a={}"))).isFalse();
        assertThat(list.matches(AttrList.parse("a=1, b=1"))).isFalse();
    }

    @Test
    void onlyJsonNeedsJackson() throws Exception {
        URL classes = AttrList.class.getProtectionDomain().getCodeSource().getLocation();
        try (var loader = new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
            Class<?> type = loader.loadClass(AttrList.class.getName());
            Object list = type.getMethod("parse", String.class).invoke(null, "a=1|2");
            assertThat(list).hasToString("a=1|2");
            assertThat(type.getMethod("toBytes").invoke(list))
                    .isEqualTo(AttrList.parse("a=1|2").toBytes());
            assertThatThrownBy(() -> type.getMethod("toJson").invoke(list))
                    .hasCauseInstanceOf(NoClassDefFoundError.class);
        }
    }
}
