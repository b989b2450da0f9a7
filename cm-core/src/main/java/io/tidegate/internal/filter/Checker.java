package io.tidegate.internal.filter;

import io.tidegate.Format;
import io.tidegate.Format.Kind;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.filter.Expr.Op;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Finds the mistakes that would make an expression fail on every event. {@code any} is a type not yet known. */
final class Checker {
    private static final Format.Type ANY = Format.Type.of(Kind.ANY);
    private static final Format.Type BOOLEAN = Format.Type.of(Kind.BOOLEAN);
    private static final Format.Type LONG = Format.Type.of(Kind.LONG);
    private static final Format.Type DOUBLE = Format.Type.of(Kind.DOUBLE);
    private static final Format.Type STRING = Format.Type.of(Kind.STRING);
    private static final Format.Type INSTANT = Format.Type.of(Kind.INSTANT);
    private static final Format.Type DURATION = Format.Type.of(Kind.DURATION);

    private final @Nullable Format format;

    private Checker(@Nullable Format format) {
        this.format = format;
    }

    /** With no format, every field may be anything. */
    static void check(Expr root, @Nullable Format format) {
        new Checker(format).require(root, "a condition", Kind.BOOLEAN);
    }

    private Format.Type typeOf(Expr e) {
        return switch (e.op()) {
            case LITERAL -> literal(e.value());
            case LIST -> {
                e.operands().forEach(this::typeOf);
                yield Format.Type.listOf(ANY);
            }
            case FIELD -> {
                if (format == null) {
                    yield ANY;
                }
                boolean attributes = e.name().equals(Access.ATTRIBUTES) && format.indexOf(e.name()) < 0;
                yield attributes ? Format.Type.mapOf(STRING, ANY) : field(format, e.name(), e.column());
            }
            case SELECT -> member(e.left(), Expr.literal(e.column(), e.name()), "fields", Kind.RECORD, Kind.MAP);
            case INDEX -> member(e.left(), e.right(), "a list, map or record", Kind.RECORD, Kind.MAP, Kind.LIST);
            case OR, AND, NOT -> all(e, "a condition", Kind.BOOLEAN);
            case STARTS_WITH, ENDS_WITH, CONTAINS -> all(e, "a string", Kind.STRING);
            case EQ, NE, LT, LE, GT, GE -> compare(e, e.left(), typeOf(e.left()), e.right(), typeOf(e.right()));
            case IN -> membership(e);
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER -> arithmetic(e);
            case NEGATE -> require(e.left(), "a number", Kind.LONG, Kind.DOUBLE);
            case HAS -> {
                typeOf(e.left());
                yield BOOLEAN;
            }
            case SIZE -> {
                require(e.left(), "something with a size", Kind.STRING, Kind.LIST, Kind.MAP, Kind.RECORD, Kind.BLOCK);
                yield LONG;
            }
            case TIMESTAMP, DURATION -> {
                Format.Type result = e.op() == Op.TIMESTAMP ? INSTANT : DURATION;
                require(e.left(), "a string", Kind.STRING, result.kind());
                yield result;
            }
        };
    }

    private static Format.Type literal(@Nullable Object value) {
        return switch (new Value().set(value)) {
            case Value.BOOLEAN -> BOOLEAN;
            case Value.INTEGER -> LONG;
            case Value.DOUBLE -> DOUBLE;
            case Value.STRING -> STRING;
            case Value.INSTANT -> INSTANT;
            case Value.DURATION -> DURATION;
            default -> ANY;
        };
    }

    /** The kind that stands for all those that an expression cannot tell apart. */
    private static Kind kind(Format.Type type) {
        return switch (type.kind()) {
            case BYTE, SHORT, INT, BIG_INTEGER -> Kind.LONG;
            case FLOAT, BIG_DECIMAL -> Kind.DOUBLE;
            case CHAR, UUID -> Kind.STRING;
            default -> type.kind();
        };
    }

    private static boolean is(Format.Type type, Kind... kinds) {
        return type.kind() == Kind.ANY || Arrays.asList(kinds).contains(kind(type));
    }

    private static boolean isNumber(Format.Type type) {
        return is(type, Kind.LONG, Kind.DOUBLE);
    }

    private static boolean alike(Format.Type a, Format.Type b) {
        return a.kind() == Kind.ANY || is(b, kind(a)) || (isNumber(a) && isNumber(b));
    }

    private Format.Type require(Expr e, String wanted, Kind... kinds) {
        Format.Type type = typeOf(e);
        if (!is(type, kinds) || isNull(e)) {
            throw new Mistake(e.column(), "expected " + wanted + ", but found " + describe(e, type));
        }
        return type;
    }

    private Format.Type all(Expr e, String wanted, Kind kind) {
        e.operands().forEach(operand -> require(operand, wanted, kind));
        return BOOLEAN;
    }

    private Format.Type member(Expr container, Expr key, String wanted, Kind... kinds) {
        Format.Type type = require(container, wanted, kinds);
        if (type.kind() == Kind.RECORD && key.op() == Op.LITERAL && key.value() instanceof String name) {
            return field(type.format(), name, key.column());
        }
        Format.Type given = typeOf(key);
        if (!alike(type.kind() == Kind.LIST ? LONG : keyOf(type), given)) {
            throw new Mistake(
                    key.column(), "cannot index " + describe(container, type) + " by " + describe(key, given));
        }
        return type.kind() == Kind.LIST || type.kind() == Kind.MAP ? type.element() : ANY;
    }

    private static Format.Type keyOf(Format.Type type) {
        return type.kind() == Kind.MAP ? type.key() : type.kind() == Kind.RECORD ? STRING : ANY;
    }

    private Format.Type membership(Expr e) {
        Format.Type item = typeOf(e.left());
        if (e.right().op() == Op.LIST) {
            e.right().operands().forEach(element -> compare(e, e.left(), item, element, typeOf(element)));
            return BOOLEAN;
        }
        Format.Type type = require(e.right(), "a list, map or record", Kind.LIST, Kind.MAP, Kind.RECORD);
        return compare(e, e.left(), item, e.right(), type.kind() == Kind.LIST ? type.element() : keyOf(type));
    }

    private static Format.Type compare(Expr e, Expr left, Format.Type a, Expr right, Format.Type b) {
        boolean equality = e.op() == Op.EQ || e.op() == Op.NE || e.op() == Op.IN;
        boolean withNull = isNull(left) || isNull(right);
        String operands = describe(left, a) + " with " + describe(right, b);
        if (!alike(a, b) || (withNull && !equality)) {
            throw new Mistake(e.column(), "cannot compare " + operands);
        } else if (!withNull && !(comparable(a, equality) && comparable(b, equality))) {
            throw new Mistake(e.column(), "comparing " + operands + " is not supported; compare their parts");
        } else if (!withNull && a.kind() == Kind.LIST && b.kind() == Kind.LIST) {
            compare(e, left, a.element(), right, b.element());
        }
        return BOOLEAN;
    }

    private static boolean comparable(Format.Type type, boolean equality) {
        return switch (type.kind()) {
            case MAP, RECORD, BLOCK -> false;
            case LIST -> equality;
            default -> true;
        };
    }

    private Format.Type arithmetic(Expr e) {
        Format.Type a = typeOf(e.left());
        Format.Type b = typeOf(e.right());
        Op op = e.op();
        boolean sum = op == Op.ADD || op == Op.SUBTRACT;
        List<Format.Type> results = new ArrayList<>();
        if (is(a, Kind.LONG) && is(b, Kind.LONG)) {
            results.add(LONG);
        }
        if (op != Op.REMAINDER && isNumber(a) && isNumber(b) && (is(a, Kind.DOUBLE) || is(b, Kind.DOUBLE))) {
            results.add(DOUBLE);
        }
        if ((sum && is(a, Kind.INSTANT) && is(b, Kind.DURATION))
                || (op == Op.ADD && is(a, Kind.DURATION) && is(b, Kind.INSTANT))) {
            results.add(INSTANT);
        }
        if ((sum && is(a, Kind.DURATION) && is(b, Kind.DURATION))
                || (op == Op.SUBTRACT && is(a, Kind.INSTANT) && is(b, Kind.INSTANT))) {
            results.add(DURATION);
        }
        if (results.isEmpty() || isNull(e.left()) || isNull(e.right())) {
            throw new Mistake(
                    e.column(),
                    "'" + op.symbol + "' is not supported between " + describe(e.left(), a) + " and "
                            + describe(e.right(), b));
        }
        return results.size() == 1 ? results.get(0) : ANY;
    }

    private static boolean isNull(Expr e) {
        return e.op() == Op.LITERAL && e.value() == null;
    }

    private static String describe(Expr e, Format.Type type) {
        String path = path(e);
        if (path != null) {
            return "field " + Mistake.quote(path) + (type.kind() == Kind.ANY ? "" : " (" + Mistake.brief(type) + ")");
        }
        return isNull(e) ? "null" : "a value of type " + Mistake.brief(type);
    }

    private static @Nullable String path(Expr e) {
        if (e.op() != Op.SELECT && e.op() != Op.INDEX) {
            return e.op() == Op.FIELD ? e.name() : null;
        }
        String parent = path(e.left());
        return parent == null ? null : parent + (e.op() == Op.SELECT ? "." + e.name() : "[]");
    }

    private static Format.Type field(Format format, String name, int column) {
        int index = format.indexOf(name);
        if (index >= 0) {
            return format.type(index);
        }
        String nearest = null;
        int least = Integer.MAX_VALUE;
        for (int i = 0; i < format.size(); i++) {
            int cost =
                    Text.distance(name.toLowerCase(Locale.ROOT), format.name(i).toLowerCase(Locale.ROOT));
            if (cost < least) {
                least = cost;
                nearest = format.name(i);
            }
        }
        throw new Mistake(
                column,
                "there is no field " + Mistake.quote(name) + " in " + Mistake.brief(format)
                        + (nearest == null ? "" : "; the nearest is " + Mistake.quote(nearest)));
    }
}
