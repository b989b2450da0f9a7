package io.tidegate.internal.filter;

import io.tidegate.internal.filter.Expr.Op;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Builds the syntax tree by recursive descent, with CEL's precedence. The thread that parses owns it. */
final class Parser {
    private static final int MAX_LENGTH = 4096;

    /** From the loosest to the tightest. */
    private static final List<List<Op>> LEVELS = List.of(
            List.of(Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE, Op.IN),
            List.of(Op.ADD, Op.SUBTRACT),
            List.of(Op.MULTIPLY, Op.DIVIDE, Op.REMAINDER));

    private static final List<Op> FUNCTIONS = List.of(Op.HAS, Op.SIZE, Op.TIMESTAMP, Op.DURATION);
    private static final List<Op> METHODS = List.of(Op.SIZE, Op.STARTS_WITH, Op.ENDS_WITH, Op.CONTAINS);

    private final Lexer in;
    private int depth;

    private Parser(String text) {
        in = new Lexer(text);
    }

    static Expr parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new Mistake(
                    MAX_LENGTH + 1, "it has " + text.length() + " characters, and the limit is " + MAX_LENGTH);
        }
        var parser = new Parser(text);
        Expr root = parser.expression();
        if (parser.in.token() != Lexer.Token.END) {
            throw parser.in.expected("an operator such as && or ||");
        }
        return root;
    }

    private Expr expression() {
        return chain(Op.OR, () -> chain(Op.AND, () -> binary(0)));
    }

    /** A chain is one node, however long. */
    private Expr chain(Op op, Supplier<Expr> operand) {
        List<Expr> operands = new ArrayList<>();
        operands.add(operand.get());
        int column = in.column();
        while (in.accept(op.symbol)) {
            operands.add(operand.get());
        }
        return operands.size() == 1 ? operands.get(0) : Expr.of(op, column, null, operands);
    }

    private Expr binary(int level) {
        if (level == LEVELS.size()) {
            return unary();
        }
        Expr left = binary(level + 1);
        for (Op op = operator(level); op != null; op = operator(level)) {
            int column = in.column();
            in.advance();
            left = Expr.of(op, column, null, List.of(left, binary(level + 1)));
        }
        return left;
    }

    private @Nullable Op operator(int level) {
        return LEVELS.get(level).stream()
                .filter(op -> in.is(op.symbol))
                .findAny()
                .orElse(null);
    }

    /** Every recursion passes through here. */
    private Expr unary() {
        int column = in.column();
        if (++depth > Expr.MAX_DEPTH) {
            throw Expr.tooDeep(column);
        }
        Expr result;
        if (in.accept("!")) {
            result = Expr.of(Op.NOT, column, null, List.of(unary()));
        } else if (!in.accept("-")) {
            result = suffixes(primary());
        } else if (in.token() == Lexer.Token.NUMBER) {
            // The least integer has no positive twin to negate.
            result = suffixes(number(column, "-"));
        } else {
            result = Expr.of(Op.NEGATE, column, null, List.of(unary()));
        }
        depth--;
        return result;
    }

    private Expr suffixes(Expr primary) {
        Expr target = primary;
        while (in.is(".") || in.is("[")) {
            int column = in.column();
            if (in.accept("[")) {
                target = Expr.of(Op.INDEX, column, null, List.of(target, expression()));
                in.expect("]");
            } else {
                in.advance();
                column = in.column();
                String name = name("a field's name");
                target = in.is("(") ? call(column, name, target) : Expr.of(Op.SELECT, column, name, List.of(target));
            }
        }
        return target;
    }

    private Expr primary() {
        int column = in.column();
        if (in.token() == Lexer.Token.NUMBER) {
            return number(column, "");
        } else if (in.token() == Lexer.Token.STRING || in.is("true") || in.is("false") || in.is("null")) {
            Object value = in.token() == Lexer.Token.STRING ? in.text() : in.is("null") ? null : (Object) in.is("true");
            in.advance();
            return Expr.literal(column, value);
        } else if (in.accept("(")) {
            Expr inner = expression();
            in.expect(")");
            return inner;
        } else if (in.accept("[")) {
            return Expr.of(Op.LIST, column, null, items("]"));
        } else if (in.is(".")) {
            throw in.mistake("a leading dot is not supported; start with the field's name");
        }
        String name = name("a value or a field");
        return in.is("(") ? call(column, name, null) : Expr.of(Op.FIELD, column, name, List.of());
    }

    private String name(String wanted) {
        if (in.token() != Lexer.Token.QUOTED_NAME && (in.token() != Lexer.Token.NAME || in.is("in"))) {
            throw in.expected(wanted);
        }
        String name = in.text();
        in.advance();
        return name;
    }

    private List<Expr> items(String close) {
        List<Expr> items = new ArrayList<>();
        while (!in.is(close)) {
            items.add(expression());
            if (!in.accept(",")) {
                break;
            }
        }
        in.expect(close);
        return items;
    }

    private static Object fraction(double value, String text) {
        // The exponent of what rounds to zero may be beyond a BigDecimal.
        if (value == 0) {
            return value;
        }
        var digits = new BigDecimal(text);
        return digits.compareTo(ValueOrder.shortest(value)) == 0
                ? (Object) value
                : new Value.LongFraction(value, digits);
    }

    private Expr number(int column, String sign) {
        String digits = in.text().toLowerCase(Locale.ROOT);
        in.advance();
        boolean hex = digits.startsWith("0x");
        if (!hex && (digits.contains(".") || digits.contains("e"))) {
            double value = Double.parseDouble(sign + digits);
            if (Double.isFinite(value)) {
                return Expr.literal(column, fraction(value, sign + digits));
            }
        } else {
            var value = hex ? new BigInteger(sign + digits.substring(2), 16) : new BigInteger(sign + digits);
            if (value.bitLength() < Long.SIZE) {
                return Expr.literal(column, value.longValue());
            }
        }
        throw new Mistake(column, "the number " + Mistake.brief(sign + digits) + " does not fit in 64 bits");
    }

    private Expr call(int column, String name, @Nullable Expr target) {
        Op op = (target == null ? FUNCTIONS : METHODS)
                .stream()
                        .filter(known -> known.symbol.equals(name))
                        .findAny()
                        .orElseThrow(() -> new Mistake(
                                column,
                                "the " + (target == null ? "function " : "method ")
                                        + Mistake.quote(name)
                                        + " is not supported; there are has(x), size(x), timestamp(s),"
                                        + " duration(s), s.startsWith(t), s.endsWith(t) and s.contains(t)"));
        in.expect("(");
        List<Expr> operands = items(")");
        int wanted = target != null && op == Op.SIZE ? 0 : 1;
        if (operands.size() != wanted) {
            throw new Mistake(column, name + " takes " + (wanted == 0 ? "no argument here" : "one argument"));
        }
        if (target != null) {
            operands.add(0, target);
        }
        Expr first = operands.get(0);
        if (op == Op.HAS && first.op() != Op.FIELD && first.op() != Op.SELECT && first.op() != Op.INDEX) {
            throw new Mistake(first.column(), "has takes a field, as in has(a.b)");
        } else if ((op == Op.TIMESTAMP || op == Op.DURATION) && first.op() == Op.LITERAL) {
            Object time = first.value() instanceof String text ? Times.parse(op, text) : null;
            if (time == null) {
                String example = op == Op.TIMESTAMP ? "2030-01-31T12:00:00Z" : "1h30m";
                throw new Mistake(first.column(), "expected a " + name + " such as \"" + example + "\"");
            }
            return Expr.literal(column, time);
        }
        return Expr.of(op, column, null, operands);
    }
}
