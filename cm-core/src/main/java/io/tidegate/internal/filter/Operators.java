package io.tidegate.internal.filter;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.filter.Expr.Op;
import java.math.BigDecimal;
import java.math.MathContext;

/** The nodes that compute from the values of others. */
final class Operators {
    private static final MathContext DECIMALS = new MathContext(100);

    private Operators() {}

    /** A chain of && or of ||. An operand that decides it absorbs the errors of the others, wherever they stand. */
    static final class Logic extends Node {
        private final Node[] operands;
        private final boolean decisive;

        Logic(Op op, Node[] operands) {
            this.operands = operands;
            this.decisive = op == Op.OR;
        }

        @Override
        int eval(Object event, AttrList attrs) {
            boolean failed = false;
            for (Node operand : operands) {
                if (operand.eval(event, attrs) != BOOLEAN) {
                    failed = true;
                } else if ((operand.integer != 0) == decisive) {
                    return setBoolean(decisive);
                }
            }
            return failed ? fail() : setBoolean(!decisive);
        }
    }

    static final class Items extends Node {
        private final Node[] items;

        Items(Node[] items) {
            this.items = items;
        }

        @Override
        int eval(Object event, AttrList attrs) {
            for (Node item : items) {
                if (item.get(event, attrs) == ERROR) {
                    return fail();
                }
            }
            return setObject(LIST, items);
        }
    }

    static final class Not extends Node.Unary {
        Not(Node operand) {
            super(operand);
        }

        @Override
        int apply(Value a) {
            return a.tag == BOOLEAN ? setBoolean(a.integer == 0) : fail();
        }
    }

    static final class Comparison extends Node.Binary {
        private final boolean equality;
        private final int accepted;

        Comparison(Op op, Node left, Node right) {
            super(left, right);
            equality = op == Op.EQ || op == Op.NE;
            accepted = switch (op) {
                case EQ -> ValueOrder.SAME;
                case LT -> ValueOrder.LESS;
                case LE -> ValueOrder.LESS | ValueOrder.SAME;
                case GT -> ValueOrder.GREATER;
                case GE -> ValueOrder.GREATER | ValueOrder.SAME;
                default -> ~ValueOrder.SAME;
            };
        }

        @Override
        int apply(Value a, Value b) {
            int outcome = equality ? ValueOrder.equality(a, b) : ValueOrder.of(a, b);
            return outcome == ValueOrder.FAILED ? fail() : setBoolean((outcome & accepted) != 0);
        }
    }

    static final class Negation extends Node.Unary {
        Negation(Node operand) {
            super(operand);
        }

        @Override
        int apply(Value a) {
            if (a.tag == INTEGER) {
                return a.integer == Long.MIN_VALUE ? fail() : setInteger(-a.integer);
            }
            if (a.isDecimal()) {
                return setObject(BIG, ValueOrder.written(a).negate());
            }
            return a.tag == DOUBLE ? setDouble(-a.fraction) : fail();
        }
    }

    static final class Arithmetic extends Node.Binary {
        private final Op op;

        Arithmetic(Op op, Node left, Node right) {
            super(left, right);
            this.op = op;
        }

        @Override
        int apply(Value a, Value b) {
            if (a.tag == INTEGER && b.tag == INTEGER) {
                return integers(a.integer, b.integer);
            } else if (a.isNumber() && b.isNumber()) {
                if ((a.isDecimal() || b.isDecimal()) && isFinite(a) && isFinite(b)) {
                    return decimals(ValueOrder.written(a), ValueOrder.written(b));
                }
                return isFraction(a) || isFraction(b) ? doubles(rounded(a), rounded(b)) : fail();
            }
            return a.tag > BIG && b.tag > BIG ? setOrFail(Times.combine(op, a.object, b.object)) : fail();
        }

        /** Math.addExact and its kin would throw, which costs microseconds. */
        private int integers(long a, long b) {
            if (op == Op.ADD) {
                long sum = a + b;
                return ((a ^ sum) & (b ^ sum)) < 0 ? fail() : setInteger(sum);
            } else if (op == Op.SUBTRACT) {
                long difference = a - b;
                return ((a ^ b) & (a ^ difference)) < 0 ? fail() : setInteger(difference);
            } else if (op == Op.MULTIPLY) {
                long product = a * b;
                return Math.multiplyHigh(a, b) != (product >> 63) ? fail() : setInteger(product);
            } else if (b == 0 || (op == Op.DIVIDE && a == Long.MIN_VALUE && b == -1)) {
                return fail();
            }
            return setInteger(op == Op.DIVIDE ? a / b : a % b);
        }

        private int decimals(BigDecimal a, BigDecimal b) {
            try {
                return switch (op) {
                    case ADD -> setObject(BIG, a.add(b, DECIMALS));
                    case SUBTRACT -> setObject(BIG, a.subtract(b, DECIMALS));
                    case MULTIPLY -> setObject(BIG, a.multiply(b, DECIMALS));
                    case DIVIDE -> b.signum() == 0 ? doubles(a.signum(), 0) : setObject(BIG, a.divide(b, DECIMALS));
                    default -> fail();
                };
            } catch (ArithmeticException exponentOverflows) {
                return fail();
            }
        }

        private int doubles(double a, double b) {
            return switch (op) {
                case ADD -> setDouble(a + b);
                case SUBTRACT -> setDouble(a - b);
                case MULTIPLY -> setDouble(a * b);
                case DIVIDE -> setDouble(a / b);
                default -> fail();
            };
        }
    }

    private static boolean isFraction(Value a) {
        return a.tag == Value.DOUBLE || a.isDecimal();
    }

    private static boolean isFinite(Value a) {
        return a.tag != Value.DOUBLE || Double.isFinite(a.fraction);
    }

    private static double rounded(Value a) {
        return a.tag == Value.DOUBLE
                ? a.fraction
                : a.tag == Value.INTEGER ? (double) a.integer : ((Number) a.object()).doubleValue();
    }

    static final class Search extends Node.Binary {
        private final Op op;

        Search(Op op, Node text, Node part) {
            super(text, part);
            this.op = op;
        }

        @Override
        int apply(Value a, Value b) {
            if (a.tag != STRING || b.tag != STRING) {
                return fail();
            }
            return setBoolean(
                    switch (op) {
                        case STARTS_WITH -> a.string().startsWith(b.string());
                        case ENDS_WITH -> a.string().endsWith(b.string());
                        default -> a.string().contains(b.string());
                    });
        }
    }

    static final class Time extends Node.Unary {
        private final Op op;

        Time(Op op, Node operand) {
            super(operand);
            this.op = op;
        }

        @Override
        int apply(Value a) {
            if (a.tag == STRING) {
                return setOrFail(Times.parse(op, a.string()));
            }
            return a.tag == (op == Op.TIMESTAMP ? INSTANT : DURATION) ? copy(a) : fail();
        }
    }
}
