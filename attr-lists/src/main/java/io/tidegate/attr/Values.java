package io.tidegate.attr;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What an attribute list may hold. Every way in applies these rules, so that any list survives any form. */
final class Values {
    static final int MAX_DEPTH = 32;
    static final String TOO_DEEP = "values are nested more than " + MAX_DEPTH + " deep";

    private static final int LONGEST_NUMBER = 32;

    private Values() {}

    static String checkName(String name) {
        if (name.isEmpty()) {
            throw new AttrException("an attribute's name may not be empty");
        }
        return checkText(name);
    }

    /** Refuses half of a surrogate pair, which UTF-8 would silently turn into a question mark. */
    static String checkText(String text) {
        int index = 0;
        while (index < text.length()) {
            int point = text.codePointAt(index);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                throw new AttrException("attribute text holds half of a surrogate pair at index " + index);
            }
            index += Character.charCount(point);
        }
        return text;
    }

    /** Converts a caller's object to a stored value. An attribute of the outermost list has depth 1. */
    static Object normalize(String name, @Nullable Object value, int depth) {
        if (value == null) {
            throw new AttrException("attribute '" + name + "' may not hold null; leave it out instead");
        }
        if (depth > MAX_DEPTH) {
            throw new AttrException("attribute '" + name + "': " + TOO_DEEP);
        }
        if (value instanceof Long || value instanceof Boolean) {
            return value;
        }
        if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return ((Number) value).longValue();
        }
        if (value instanceof Double || value instanceof Float) {
            // Through text, so that 0.1f becomes 0.1 and not 0.10000000149.
            double number = Double.parseDouble(value.toString());
            if (!Double.isFinite(number)) {
                throw new AttrException("attribute '" + name + "' may not hold " + number + "; use a finite number");
            }
            return number;
        }
        if (value instanceof CharSequence
                || value instanceof Character
                || value instanceof Path
                || value instanceof Instant) {
            return checkText(value.toString());
        }
        if (value instanceof Duration duration) {
            return Units.exactDuration(duration);
        }
        if (value instanceof Enum<?> constant) {
            return nameOf(constant);
        }
        if (value instanceof AttrList nested) {
            for (Object inner : nested.entries().values()) {
                normalize(name, inner, depth + 1);
            }
            return nested;
        }
        if (value instanceof Collection<?> items) {
            List<Object> list = new ArrayList<>();
            for (Object item : items) {
                list.add(normalize(name, item, depth + 1));
            }
            return List.copyOf(list);
        }
        throw new AttrException("attribute '" + name + "' cannot hold a "
                + value.getClass().getName() + "; use text, a number, a boolean, a list or an AttrList");
    }

    static String nameOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Returns the number or boolean that prints as exactly this text, or else the text. */
    static Object scalar(String text) {
        if (text.equals("true") || text.equals("false")) {
            return Boolean.valueOf(text);
        }
        if (!looksNumeric(text)) {
            return text;
        }
        try {
            if (text.indexOf('.') < 0) {
                Long whole = Long.valueOf(text);
                return whole.toString().equals(text) ? whole : text;
            }
            Double real = Double.valueOf(text);
            return textOf(real).equals(text) ? real : text;
        } catch (NumberFormatException notANumber) {
            return text;
        }
    }

    /** Returns a scalar's text, unquoted. Doubles of everyday size print with no exponent, as people type them. */
    static String textOf(Object scalar) {
        if (scalar instanceof Double real && Math.abs(real) >= 1e-9 && Math.abs(real) < 1e15) {
            String plain = BigDecimal.valueOf(real).stripTrailingZeros().toPlainString();
            return plain.indexOf('.') < 0 ? plain + ".0" : plain;
        }
        return scalar.toString();
    }

    private static boolean looksNumeric(String text) {
        if (text.isEmpty() || text.length() > LONGEST_NUMBER) {
            return false;
        }
        for (int i = 0; i < text.length(); i++) {
            if ("0123456789-.E".indexOf(text.charAt(i)) < 0) {
                return false;
            }
        }
        return true;
    }
}
