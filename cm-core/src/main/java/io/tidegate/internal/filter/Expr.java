package io.tidegate.internal.filter;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A node of the syntax tree. Its height is bounded, so that any walk of the tree may recurse.
 *
 * @param value a literal's value, or a field's name
 */
record Expr(Op op, int column, @Nullable Object value, List<Expr> operands, int height) {
    static final int MAX_DEPTH = 64;

    enum Op {
        LITERAL("literal"),
        LIST("list"),
        FIELD("field"),
        SELECT("."),
        INDEX("[]"),
        OR("||"),
        AND("&&"),
        NOT("!"),
        EQ("=="),
        NE("!="),
        LT("<"),
        LE("<="),
        GT(">"),
        GE(">="),
        IN("in"),
        ADD("+"),
        SUBTRACT("-"),
        MULTIPLY("*"),
        DIVIDE("/"),
        REMAINDER("%"),
        NEGATE("-"),
        HAS("has"),
        SIZE("size"),
        TIMESTAMP("timestamp"),
        DURATION("duration"),
        STARTS_WITH("startsWith"),
        ENDS_WITH("endsWith"),
        CONTAINS("contains");

        final String symbol;

        Op(String symbol) {
            this.symbol = symbol;
        }
    }

    static Expr of(Op op, int column, @Nullable Object value, List<Expr> operands) {
        int height = 1 + operands.stream().mapToInt(Expr::height).max().orElse(0);
        if (height > MAX_DEPTH) {
            throw tooDeep(column);
        }
        return new Expr(op, column, value, List.copyOf(operands), height);
    }

    static Expr literal(int column, @Nullable Object value) {
        return of(Op.LITERAL, column, value, List.of());
    }

    static Mistake tooDeep(int column) {
        return new Mistake(column, "operations nest more than " + MAX_DEPTH + " deep; simplify the expression");
    }

    Expr left() {
        return operands.get(0);
    }

    Expr right() {
        return operands.get(1);
    }

    String name() {
        return (String) Objects.requireNonNull(value);
    }
}
