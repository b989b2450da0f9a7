package io.tidegate.internal.filter;

import io.tidegate.DynamicEvent;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.filter.Expr.Op;
import io.tidegate.internal.reflect.JavaType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * An expression as a tree of nodes. Records and dynamic events run through the same nodes, which is why they give the
 * same answers. One thread at a time owns it.
 */
final class Program implements Condition {
    private final Node root;

    /** The nodes that may end up holding a part of the event. */
    private final Node[] borrowers;

    private boolean failed;

    Program(Expr expression, Class<?> type) {
        boolean dynamic = type == DynamicEvent.class;
        var builder =
                new Builder(dynamic, dynamic ? Map.of() : Component.of(JavaType.ofEvent(type)), new ArrayList<>());
        root = builder.node(expression, Value.ERROR);
        borrowers = builder.borrowers().toArray(new Node[0]);
    }

    @Override
    public boolean test(Object event, AttrList attrs) {
        try {
            failed = root.eval(event, attrs) != Value.BOOLEAN;
            return !failed && root.integer != 0;
        } catch (RuntimeException e) {
            // The event's own list or map threw, as when another thread changes it.
            failed = true;
            return false;
        } finally {
            // An idle subscription must not keep the last event's arrays alive.
            for (Node node : borrowers) {
                node.object = null;
            }
        }
    }

    @Override
    public boolean hasFailed() {
        return failed;
    }

    private record Builder(boolean dynamic, Map<String, Component> fields, List<Node> borrowers) {
        Node node(Expr e, int absent) {
            int inner = e.op() == Op.HAS ? Value.NULL : Value.ERROR;
            Node[] in = new Node[e.operands().size()];
            for (int i = 0; i < in.length; i++) {
                in[i] = node(e.operands().get(i), inner);
            }
            return switch (e.op()) {
                case LITERAL -> new Node.Constant(e.value());
                case LIST ->
                    Arrays.stream(in).allMatch(Node.Constant.class::isInstance)
                            ? new Node.Constant(in)
                            : new Operators.Items(in);
                case FIELD -> field(e.name(), absent);
                case SELECT ->
                    borrower(new Access.Member(in[0], new Node.Constant(e.name()), new Lookup(dynamic), absent));
                case INDEX -> borrower(new Access.Member(in[0], in[1], new Lookup(dynamic), absent));
                case IN -> borrower(new Access.In(in[0], in[1], new Lookup(dynamic)));
                case HAS -> new Access.Has(in[0]);
                case SIZE -> new Access.Size(in[0]);
                case OR, AND -> new Operators.Logic(e.op(), in);
                case NOT -> new Operators.Not(in[0]);
                case EQ, NE, LT, LE, GT, GE -> new Operators.Comparison(e.op(), in[0], in[1]);
                case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER -> new Operators.Arithmetic(e.op(), in[0], in[1]);
                case NEGATE -> new Operators.Negation(in[0]);
                case STARTS_WITH, ENDS_WITH, CONTAINS -> new Operators.Search(e.op(), in[0], in[1]);
                case TIMESTAMP, DURATION -> new Operators.Time(e.op(), in[0]);
            };
        }

        private Node field(String name, int absent) {
            if (dynamic) {
                return borrower(new Access.Field(name, new Lookup(true), absent));
            }
            // The checker has let no other unknown name through.
            Component known = fields.get(name);
            return borrower(known == null ? new Access.Attributes() : new Access.KnownField(known));
        }

        private Node borrower(Node node) {
            borrowers.add(node);
            return node;
        }
    }
}
