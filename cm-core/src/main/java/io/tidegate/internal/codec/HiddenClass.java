package io.tidegate.internal.codec;

import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Assembles a hidden class with one method, whose constants are static final fields that the JIT folds. Composing the
 * same code from method handle combinators would make the JDK define several classes for each field, at a cost that
 * the first event would feel. An instance builds one class, on one thread.
 *
 * <p>The layout is that of chapter 4 of the Java Virtual Machine Specification.
 */
final class HiddenClass {
    static final int POP = 0x57;
    static final int IADD = 0x60;
    static final int I2L = 0x85;
    static final int I2F = 0x86;
    static final int I2D = 0x87;
    static final int F2D = 0x8D;
    static final int ARETURN = 0xB0;
    static final int RETURN = 0xB1;

    private static final int ACONST_NULL = 0x01;
    private static final int ICONST_0 = 0x03;
    private static final int LDC_W = 0x13;
    private static final int ILOAD = 0x15;
    private static final int AALOAD = 0x32;
    private static final int ISTORE = 0x36;
    private static final int DUP = 0x59;
    private static final int IFLT = 0x9B;
    private static final int GETSTATIC = 0xB2;
    private static final int PUTSTATIC = 0xB3;
    private static final int INVOKEVIRTUAL = 0xB6;
    private static final int INVOKESPECIAL = 0xB7;
    private static final int INVOKESTATIC = 0xB8;
    private static final int INVOKEINTERFACE = 0xB9;
    private static final int CHECKCAST = 0xC0;
    private static final int WIDE = 0xC4;

    private static final int PUBLIC = 0x01;
    private static final int STATIC = 0x08;
    private static final int FINAL = 0x10;
    private static final int JAVA_17 = 61;

    private static final int SAME_FRAME_EXTENDED = 251;
    private static final int APPEND_ONE_LOCAL = 252;
    private static final int ITEM_INTEGER = 1;

    private static final int POOL_UTF8 = 1;
    private static final int POOL_INTEGER = 3;
    private static final int POOL_CLASS = 7;
    private static final int POOL_FIELD = 9;
    private static final int POOL_METHOD = 10;
    private static final int POOL_INTERFACE_METHOD = 11;
    private static final int POOL_NAME_AND_TYPE = 12;

    private final String name;
    private final Bytes pool = new Bytes();
    private final Map<String, Integer> poolIndexes = new HashMap<>();
    private final List<Object> constants = new ArrayList<>();
    private final Bytes fields = new Bytes();
    private final Bytes initializer = new Bytes();
    private final Bytes frames = new Bytes();
    private Bytes code = new Bytes();
    private int frameCount;
    private int lastFrame = -1;

    /** The name only shows in profiles. */
    HiddenClass(String simpleName) {
        name = HiddenClass.class.getPackageName().replace('.', '/').concat("/").concat(simpleName);
    }

    HiddenClass op(int opcode) {
        code.u1(opcode);
        return this;
    }

    HiddenClass push(int value) {
        code.u1(LDC_W).u2(entry(new Bytes().u1(POOL_INTEGER).u4(value)));
        return this;
    }

    HiddenClass pushZero(Class<?> type) {
        // The zeros of long, float and double are 6, 8 and 11 opcodes after that of int.
        int offset = type == long.class ? 6 : type == float.class ? 8 : type == double.class ? 11 : 0;
        return op(type.isPrimitive() ? ICONST_0 + offset : ACONST_NULL);
    }

    HiddenClass constant(Class<?> type, Object value) {
        String fieldName = "c".concat(Integer.toString(constants.size()));
        int field = member(POOL_FIELD, classEntry(name), fieldName, type.descriptorString());
        fields.u2(STATIC | FINAL)
                .u2(utf8(fieldName))
                .u2(utf8(type.descriptorString()))
                .u2(0);
        initializer
                .u1(DUP)
                .u1(LDC_W)
                .u2(entry(new Bytes().u1(POOL_INTEGER).u4(constants.size())))
                .u1(AALOAD);
        initializer.u1(CHECKCAST).u2(classEntry(type)).u1(PUTSTATIC).u2(field);
        constants.add(value);
        code.u1(GETSTATIC).u2(field);
        return this;
    }

    HiddenClass load(Class<?> type, int local) {
        return local(ILOAD, type, local);
    }

    HiddenClass store(Class<?> type, int local) {
        return local(ISTORE, type, local);
    }

    private HiddenClass local(int intOpcode, Class<?> type, int local) {
        int opcode = intOpcode + (type.isPrimitive() ? "JFD".indexOf(type.descriptorString()) + 1 : 4);
        if (local < 256) {
            code.u1(opcode).u1(local);
        } else {
            code.u1(WIDE).u1(opcode).u2(local);
        }
        return this;
    }

    HiddenClass cast(Class<?> type) {
        code.u1(CHECKCAST).u2(classEntry(type));
        return this;
    }

    /** Calls an instance method. If it is an interface's, it takes no long or double. */
    HiddenClass call(Class<?> owner, String method, MethodType type) {
        int target = member(
                owner.isInterface() ? POOL_INTERFACE_METHOD : POOL_METHOD,
                classEntry(owner),
                method,
                type.descriptorString());
        if (owner.isInterface()) {
            code.u1(INVOKEINTERFACE).u2(target).u1(1 + type.parameterCount()).u1(0);
        } else {
            code.u1(INVOKEVIRTUAL).u2(target);
        }
        return this;
    }

    HiddenClass callStatic(Class<?> owner, String method, MethodType type) {
        code.u1(INVOKESTATIC).u2(member(POOL_METHOD, classEntry(owner), method, type.descriptorString()));
        return this;
    }

    /** Pops an int, and if it is negative jumps to where {@link #land} is called with the result. */
    int jumpIfNegative() {
        code.u1(IFLT).u2(0);
        return code.size() - 3;
    }

    /** Here the stack must be empty, and the locals must be the parameters and one int. */
    void land(int jump) {
        int here = code.size();
        code.patch(jump + 1, here - jump);
        frames.u1(frameCount == 0 ? APPEND_ONE_LOCAL : SAME_FRAME_EXTENDED).u2(here - lastFrame - 1);
        if (frameCount++ == 0) {
            frames.u1(ITEM_INTEGER);
        }
        lastFrame = here;
    }

    /** Defines the class, with the code so far as the one method of {@code role}. It is unloaded with its instance. */
    <T> T instantiate(Class<T> role, String method, MethodType type, int maxStack, int maxLocals) {
        Bytes body = new Bytes().u2(FINAL).u2(classEntry(name)).u2(classEntry(Object.class));
        body.u2(1).u2(classEntry(role)).u2(constants.size()).add(fields).u2(3);
        body.add(method(PUBLIC, method, type.descriptorString(), maxStack, maxLocals));

        load(Object.class, 0);
        code.u1(INVOKESPECIAL)
                .u2(member(POOL_METHOD, classEntry(Object.class), "<init>", "()V"))
                .u1(RETURN);
        body.add(method(PUBLIC, "<init>", "()V", 1, 1));

        callStatic(MethodHandles.class, "lookup", MethodType.methodType(MethodHandles.Lookup.class));
        callStatic(HiddenClass.class, "constants", MethodType.methodType(Object[].class, MethodHandles.Lookup.class));
        code.add(initializer).u1(RETURN);
        body.add(method(STATIC, "<clinit>", "()V", 3, 0)).u2(0);

        Bytes file = new Bytes()
                .u4(0xCAFEBABE)
                .u4(JAVA_17)
                .u2(poolIndexes.size() + 1)
                .add(pool)
                .add(body);
        try {
            Class<?> defined = MethodHandles.lookup()
                    .defineHiddenClassWithClassData(file.toByteArray(), constants.toArray(), true)
                    .lookupClass();
            return role.cast(defined.getDeclaredConstructor().newInstance());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot define the codec " + name, e);
        }
    }

    /** Called by the static initializer of each generated class. */
    static Object[] constants(MethodHandles.Lookup generated) throws IllegalAccessException {
        return MethodHandles.classData(generated, "_", Object[].class);
    }

    /** Wraps the code so far as a method, and starts afresh. */
    private Bytes method(int access, String method, String descriptor, int maxStack, int maxLocals) {
        Bytes attribute =
                new Bytes().u2(maxStack).u2(maxLocals).u4(code.size()).add(code).u2(0);
        if (frameCount == 0) {
            attribute.u2(0);
        } else {
            attribute
                    .u2(1)
                    .u2(utf8("StackMapTable"))
                    .u4(2 + frames.size())
                    .u2(frameCount)
                    .add(frames);
        }
        code = new Bytes();
        frameCount = 0;
        Bytes header = new Bytes().u2(access).u2(utf8(method)).u2(utf8(descriptor));
        return header.u2(1).u2(utf8("Code")).u4(attribute.size()).add(attribute);
    }

    private int member(int tag, int owner, String member, String descriptor) {
        int nameAndType =
                entry(new Bytes().u1(POOL_NAME_AND_TYPE).u2(utf8(member)).u2(utf8(descriptor)));
        return entry(new Bytes().u1(tag).u2(owner).u2(nameAndType));
    }

    private int classEntry(Class<?> type) {
        return classEntry(type.getName().replace('.', '/'));
    }

    private int classEntry(String internalName) {
        return entry(new Bytes().u1(POOL_CLASS).u2(utf8(internalName)));
    }

    private int utf8(String ascii) {
        Bytes entry = new Bytes().u1(POOL_UTF8).u2(ascii.length());
        entry.writeBytes(ascii.getBytes(StandardCharsets.US_ASCII));
        return entry(entry);
    }

    private int entry(Bytes entry) {
        int next = poolIndexes.size() + 1;
        Integer known = poolIndexes.putIfAbsent(entry.toString(StandardCharsets.ISO_8859_1), next);
        if (known != null) {
            return known;
        }
        pool.add(entry);
        return next;
    }

    /** Big-endian output. */
    private static final class Bytes extends ByteArrayOutputStream {
        Bytes u1(int value) {
            write(value);
            return this;
        }

        Bytes u2(int value) {
            return u1(value >> 8).u1(value);
        }

        Bytes u4(int value) {
            return u2(value >> 16).u2(value);
        }

        Bytes add(Bytes other) {
            write(other.buf, 0, other.count);
            return this;
        }

        void patch(int at, int value) {
            buf[at] = (byte) (value >> 8);
            buf[at + 1] = (byte) value;
        }
    }
}
