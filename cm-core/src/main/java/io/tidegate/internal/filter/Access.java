package io.tidegate.internal.filter;

import io.tidegate.Block;
import io.tidegate.ClosedException;
import io.tidegate.attr.AttrList;
import java.util.Map;

/** The nodes that reach into an event, its attributes and their containers. */
final class Access {
    static final String ATTRIBUTES = "attrs";

    private Access() {}

    static final class Field extends Node {
        private final String name;
        private final Lookup lookup;
        private final boolean orAttributes;
        private final int absent;

        /** A field that the event lacks takes the tag {@code absent}. */
        Field(String name, Lookup lookup, int absent) {
            this.name = name;
            this.lookup = lookup;
            this.orAttributes = name.equals(ATTRIBUTES);
            this.absent = absent;
        }

        @Override
        int eval(Object event, AttrList attrs) {
            if (lookup.field(event, name, this)) {
                return tag;
            }
            return orAttributes ? setObject(MAP, attrs) : setObject(absent, null);
        }
    }

    /** A field of an event whose class is known beforehand. */
    static final class KnownField extends Node {
        private final Component component;

        KnownField(Component component) {
            this.component = component;
        }

        @Override
        int eval(Object event, AttrList attrs) {
            return component.read(event, this);
        }
    }

    static final class Attributes extends Node {
        @Override
        int eval(Object event, AttrList attrs) {
            return setObject(MAP, attrs);
        }
    }

    static final class Member extends Node.Binary {
        private final Lookup lookup;
        private final int absent;

        /** A member that the container lacks takes the tag {@code absent}. */
        Member(Node container, Node key, Lookup lookup, int absent) {
            super(container, key);
            this.lookup = lookup;
            this.absent = absent;
        }

        @Override
        int apply(Value container, Value key) {
            if (container.tag == MAP || container.tag == RECORD) {
                return lookup.member(container, key, this) ? tag : setObject(absent, null);
            } else if (container.tag != LIST || (key.tag != INTEGER && key.tag != DOUBLE)) {
                return fail();
            }
            double index = key.tag == INTEGER ? (double) key.integer : key.fraction;
            boolean present = index >= 0 && index < container.length() && index == Math.rint(index);
            return present ? setElement(container, (int) index) : setObject(absent, null);
        }
    }

    /** Its operand gives null for what is absent. */
    static final class Has extends Node.Unary {
        Has(Node operand) {
            super(operand);
        }

        @Override
        int apply(Value a) {
            return setBoolean(a.tag != NULL);
        }
    }

    /** Holds each candidate in its own register, until the answer is known. */
    static final class In extends Node.Binary {
        private final Lookup lookup;

        In(Node item, Node container, Lookup lookup) {
            super(item, container);
            this.lookup = lookup;
        }

        @Override
        int apply(Value item, Value container) {
            if (container.tag == MAP || container.tag == RECORD) {
                return setBoolean(lookup.member(container, item, this));
            } else if (container.tag != LIST) {
                return fail();
            }
            boolean failed = false;
            for (int i = 0, length = container.length(); i < length; i++) {
                setElement(container, i);
                int outcome = ValueOrder.equality(item, this);
                if (outcome == ValueOrder.SAME) {
                    return setBoolean(true);
                }
                failed |= outcome == ValueOrder.FAILED;
            }
            return failed ? fail() : setBoolean(false);
        }
    }

    static final class Size extends Node.Unary {
        Size(Node operand) {
            super(operand);
        }

        @Override
        int apply(Value a) {
            return switch (a.tag) {
                case STRING ->
                    setInteger(a.string().codePointCount(0, a.string().length()));
                case LIST -> setInteger(a.length());
                case MAP ->
                    setInteger(
                            a.object instanceof AttrList attrs
                                    ? attrs.names().size()
                                    : ((Map<?, ?>) a.object()).size());
                case RECORD -> setInteger(Lookup.size(a.object()));
                case BLOCK -> length((Block) a.object());
                default -> fail();
            };
        }

        private int length(Block block) {
            try {
                return setInteger(block.length());
            } catch (ClosedException e) {
                return fail();
            }
        }
    }
}
