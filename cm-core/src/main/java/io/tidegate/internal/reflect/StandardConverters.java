package io.tidegate.internal.reflect;

import io.tidegate.mapping.Converter;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The JDK's classes that are sent as another type with no annotation. Any thread may use them. */
public final class StandardConverters {
    // toString would leave out seconds that are zero, which RFC 3339 does not allow.
    private static final List<Standard<?, ?>> ALL = List.of(
            text(LocalDate.class, LocalDate::toString, LocalDate::parse),
            text(LocalTime.class, DateTimeFormatter.ISO_LOCAL_TIME::format, LocalTime::parse),
            text(LocalDateTime.class, DateTimeFormatter.ISO_LOCAL_DATE_TIME::format, LocalDateTime::parse),
            text(OffsetTime.class, DateTimeFormatter.ISO_OFFSET_TIME::format, OffsetTime::parse),
            text(OffsetDateTime.class, DateTimeFormatter.ISO_OFFSET_DATE_TIME::format, OffsetDateTime::parse),
            text(ZonedDateTime.class, DateTimeFormatter.ISO_ZONED_DATE_TIME::format, ZonedDateTime::parse),
            text(YearMonth.class, DateTimeFormatter.ofPattern("uuuu-MM", Locale.ROOT)::format, YearMonth::parse),
            text(MonthDay.class, MonthDay::toString, MonthDay::parse),
            text(Period.class, Period::toString, Period::parse),
            text(ZoneOffset.class, ZoneOffset::getId, ZoneOffset::of),
            text(ZoneId.class, ZoneId::getId, ZoneId::of),
            new Standard<>(Year.class, Integer.class, Year::getValue, Year::of, null),
            new Standard<>(
                    OptionalInt.class, Integer.class, OptionalInt::getAsInt, OptionalInt::of, OptionalInt.empty()),
            new Standard<>(
                    OptionalLong.class, Long.class, OptionalLong::getAsLong, OptionalLong::of, OptionalLong.empty()),
            new Standard<>(
                    OptionalDouble.class,
                    Double.class,
                    OptionalDouble::getAsDouble,
                    OptionalDouble::of,
                    OptionalDouble.empty()),
            optional());

    static final Standard<String, BareText> BARE_TEXT =
            new Standard<>(String.class, BareText.class, BareText::new, text -> present(text.value()), null);
    static final Standard<byte[], BareBytes> BARE_BYTES =
            new Standard<>(byte[].class, BareBytes.class, BareBytes::new, bytes -> present(bytes.value()), null);

    private StandardConverters() {}

    private static <T> Standard<T, String> text(Class<T> type, Function<T, String> print, Function<String, T> parse) {
        return new Standard<>(type, String.class, print, parse, null);
    }

    @SuppressWarnings("unchecked") // A class literal has no type argument.
    private static Standard<Optional<Object>, Object> optional() {
        var type = (Class<Optional<Object>>) (Class<?>) Optional.class;
        return new Standard<>(type, Object.class, Optional::get, Optional::of, Optional.empty());
    }

    private static <T> T present(@Nullable T value) {
        if (value == null) {
            throw new IllegalArgumentException("its field 'value' is null or missing");
        }
        return value;
    }

    static @Nullable Standard<?, ?> of(Class<?> type) {
        return ALL.stream().filter(each -> each.type() == type).findFirst().orElse(null);
    }

    /** Returns what a record would send for the value, which is the value itself unless it is of one of these classes. */
    public static @Nullable Object toSent(@Nullable Object value) {
        for (Standard<?, ?> each : ALL) {
            if (each.type().isInstance(value)) {
                return toSent(each.toSentOrNull(value));
            }
        }
        return value;
    }

    /** The value {@code empty}, if there is one, is sent as null. */
    record Standard<T, S>(
            Class<T> type,
            Class<S> sent,
            Function<T, S> to,
            Function<S, T> from,
            @Nullable T empty) implements Converter<T, S> {
        @Override
        public S toSent(T value) {
            return to.apply(value);
        }

        @Override
        public T fromSent(S value) {
            return from.apply(value);
        }

        @Nullable
        Object toSentOrNull(@Nullable Object value) {
            return value == null || value.equals(empty) ? null : toSent(type.cast(value));
        }
    }

    /** The event that a bare string is sent as. */
    record BareText(@Nullable String value) {}

    /** The event that a bare array of bytes is sent as. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record BareBytes(byte @Nullable [] value) {}
}
