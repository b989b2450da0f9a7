package io.tidegate.internal.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Assembles a hidden class with one method, whose constants are static final fields that the JIT folds. Composing the
 * same code from method handle combinators would make the JDK define several classes for each field, at a cost that
 * the first event would feel. An instance builds one class, on one thread.
 */
final class HiddenClass<T> {
    private static final String OBJECT = Type.getInternalName(Object.class);

    private final ClassWriter file = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
    private final List<Object> constants = new ArrayList<>();
    private final String name;
    private final Class<T> role;
    private final MethodVisitor initializer;
    private final MethodVisitor code;

    /** Starts the one method of the interface {@code role}. The name only shows in profiles. */
    HiddenClass(String simpleName, Class<T> role, String method, MethodType type) {
        this.name =
                HiddenClass.class.getPackageName().replace('.', '/').concat("/").concat(simpleName);
        this.role = role;
        file.visit(Opcodes.V17, Opcodes.ACC_FINAL, name, null, OBJECT, new String[] {Type.getInternalName(role)});
        MethodVisitor constructor = file.visitMethod(Opcodes.ACC_PUBLIC, "<init>", "()V", null, null);
        constructor.visitVarInsn(Opcodes.ALOAD, 0);
        constructor.visitMethodInsn(Opcodes.INVOKESPECIAL, OBJECT, "<init>", "()V", false);
        constructor.visitInsn(Opcodes.RETURN);
        constructor.visitMaxs(0, 0);
        initializer = file.visitMethod(Opcodes.ACC_STATIC, "<clinit>", "()V", null, null);
        invoke(
                initializer,
                Opcodes.INVOKESTATIC,
                MethodHandles.class,
                "lookup",
                MethodType.methodType(MethodHandles.Lookup.class));
        invoke(
                initializer,
                Opcodes.INVOKESTATIC,
                HiddenClass.class,
                "constants",
                MethodType.methodType(Object[].class, MethodHandles.Lookup.class));
        code = file.visitMethod(Opcodes.ACC_PUBLIC, method, type.descriptorString(), null, null);
    }

    HiddenClass<T> op(int opcode) {
        code.visitInsn(opcode);
        return this;
    }

    HiddenClass<T> push(int value) {
        code.visitLdcInsn(value);
        return this;
    }

    HiddenClass<T> constant(Class<?> type, Object value) {
        String field = "c".concat(Integer.toString(constants.size()));
        file.visitField(Opcodes.ACC_STATIC | Opcodes.ACC_FINAL, field, type.descriptorString(), null, null);
        initializer.visitInsn(Opcodes.DUP);
        initializer.visitLdcInsn(constants.size());
        initializer.visitInsn(Opcodes.AALOAD);
        initializer.visitTypeInsn(Opcodes.CHECKCAST, Type.getInternalName(type));
        initializer.visitFieldInsn(Opcodes.PUTSTATIC, name, field, type.descriptorString());
        constants.add(value);
        code.visitFieldInsn(Opcodes.GETSTATIC, name, field, type.descriptorString());
        return this;
    }

    HiddenClass<T> load(Class<?> type, int local) {
        code.visitVarInsn(Type.getType(type).getOpcode(Opcodes.ILOAD), local);
        return this;
    }

    HiddenClass<T> store(Class<?> type, int local) {
        code.visitVarInsn(Type.getType(type).getOpcode(Opcodes.ISTORE), local);
        return this;
    }

    /** Turns the object on the stack into {@code type}, if that is a primitive. */
    HiddenClass<T> unbox(Class<?> type) {
        if (type.isPrimitive()) {
            Class<?> box = MethodType.methodType(type).wrap().returnType();
            code.visitTypeInsn(Opcodes.CHECKCAST, Type.getInternalName(box));
            call(box, type.getName().concat("Value"), MethodType.methodType(type));
        }
        return this;
    }

    HiddenClass<T> call(Class<?> owner, String method, MethodType type) {
        invoke(code, owner.isInterface() ? Opcodes.INVOKEINTERFACE : Opcodes.INVOKEVIRTUAL, owner, method, type);
        return this;
    }

    HiddenClass<T> callStatic(Class<?> owner, String method, MethodType type) {
        invoke(code, Opcodes.INVOKESTATIC, owner, method, type);
        return this;
    }

    private static void invoke(MethodVisitor in, int opcode, Class<?> owner, String method, MethodType type) {
        in.visitMethodInsn(opcode, Type.getInternalName(owner), method, type.descriptorString(), owner.isInterface());
    }

    /** Pops an int, and if it is negative jumps to where {@link #land} is called with the result. */
    Label jumpIfNegative() {
        var label = new Label();
        code.visitJumpInsn(Opcodes.IFLT, label);
        return label;
    }

    void land(Label jump) {
        code.visitLabel(jump);
    }

    /** Defines the class, which is unloaded with its instance. */
    T instantiate() {
        initializer.visitInsn(Opcodes.RETURN);
        initializer.visitMaxs(0, 0);
        code.visitMaxs(0, 0);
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
}
