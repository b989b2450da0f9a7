package io.tidegate.internal.filter;

import io.tidegate.attr.AttrList;
import org.jspecify.annotations.Nullable;

/** One operation of a program, and the register for its result. The thread that runs the program owns it. */
abstract class Node extends Value {
    /** Computes this node's value, and returns its tag. */
    abstract int eval(Object event, AttrList attrs);

    /** Skips the call for a constant, which most comparisons have on their right. */
    final int get(Object event, AttrList attrs) {
        return this instanceof Constant ? tag : eval(event, attrs);
    }

    static final class Constant extends Node {
        Constant(@Nullable Object value) {
            set(value);
        }

        @Override
        int eval(Object event, AttrList attrs) {
            return tag;
        }
    }

    /** Fails if its operand does. */
    abstract static class Unary extends Node {
        private final Node operand;

        Unary(Node operand) {
            this.operand = operand;
        }

        abstract int apply(Value a);

        @Override
        final int eval(Object event, AttrList attrs) {
            return operand.eval(event, attrs) == ERROR ? fail() : apply(operand);
        }
    }

    /** Fails if either operand does. */
    abstract static class Binary extends Node {
        private final Node left;
        private final Node right;

        Binary(Node left, Node right) {
            this.left = left;
            this.right = right;
        }

        abstract int apply(Value a, Value b);

        @Override
        final int eval(Object event, AttrList attrs) {
            return left.eval(event, attrs) == ERROR || right.get(event, attrs) == ERROR ? fail() : apply(left, right);
        }
    }
}
