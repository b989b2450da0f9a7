package io.tidegate.cli.stones;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.Handler;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.InputException;
import io.tidegate.stone.Graph;
import io.tidegate.stone.Operator;
import io.tidegate.stone.Output;
import io.tidegate.stone.Subgraph;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A class of the user's that is a stone: an {@link Operator}, a {@link Subgraph} or a {@link Handler}. Immutable. */
public final class StoneClass {
    private static final List<Class<?>> KINDS = List.of(Operator.class, Subgraph.class, Handler.class);

    private final Class<?> type;
    private final Class<?> kind;
    private final List<Class<?>> eventTypes;

    private StoneClass(Class<?> type, ParameterizedType implemented) {
        this.type = type;
        kind = (Class<?>) implemented.getRawType();
        eventTypes = Stream.of(implemented.getActualTypeArguments())
                .<Class<?>>map(this::eventType)
                .toList();
    }

    /** Loads a class and checks it, but runs none of its code. */
    public static StoneClass load(String name, ClassLoader loader) {
        try {
            Class<?> type = Class.forName(name, false, loader);
            return new StoneClass(
                    type,
                    kindOf(type)
                            .orElseThrow(
                                    () -> new InputException(
                                            name
                                                    + " must implement io.tidegate.stone.Operator<IN, OUT>, io.tidegate.stone.Subgraph<IN, OUT> or io.tidegate.Handler<IN>")));
        } catch (ClassNotFoundException e) {
            throw new InputException("there is no class " + name
                    + "; write it with its package, and give its jar in 'classpath' or its file in 'sources'");
        } catch (LinkageError | TypeNotPresentException e) {
            throw new InputException("cannot load " + name + ": " + e);
        }
    }

    /** Returns whether it passes events on, as all but a handler do. */
    public boolean hasOutput() {
        return eventTypes.size() == 2;
    }

    /** Returns the constructor that takes the settings, or else, if there are none, the one that takes nothing. */
    public Constructor<?> constructor(boolean hasSettings) {
        return Stream.of(type.getDeclaredConstructors())
                .filter(made -> !Modifier.isAbstract(type.getModifiers()))
                .filter(made -> List.of(made.getParameterTypes()).equals(List.of(AttrList.class))
                        || (!hasSettings && made.getParameterCount() == 0))
                .max(Comparator.comparingInt(Constructor::getParameterCount))
                .orElseThrow(() -> new InputException(type.getName() + " needs a constructor that takes "
                        + (hasSettings ? "its settings as an AttrList" : "nothing, or an AttrList")));
    }

    Class<?> inputType() {
        return eventTypes.get(0);
    }

    Class<?> outputType() {
        return eventTypes.get(1);
    }

    /** Makes an instance. */
    Object create(AttrList settings) {
        Constructor<?> constructor = constructor(!settings.isEmpty());
        constructor.setAccessible(true);
        try {
            return constructor.getParameterCount() == 0 ? constructor.newInstance() : constructor.newInstance(settings);
        } catch (InvocationTargetException | ExceptionInInitializerError e) {
            throw new TidegateException("cannot make a " + type.getName() + ": " + e.getCause(), e);
        } catch (ReflectiveOperationException e) {
            throw new TidegateException("cannot make a " + type.getName() + ": " + e, e);
        }
    }

    /** Wires an instance behind an output, and returns its own output if it has one. */
    @SuppressWarnings("unchecked") // the subscription and the publication have the types that the class declares
    Optional<Output<Object>> wire(Object instance, Graph graph, Output<Object> input) {
        String name = type.getSimpleName();
        if (kind == Handler.class) {
            input.to(graph.terminal(name, (Handler<Object>) instance));
            return Optional.empty();
        } else if (kind == Subgraph.class) {
            return Optional.of(((Subgraph<Object, Object>) instance).wire(graph, input));
        }
        var operator = (Operator<Object, @Nullable Object>) instance;
        return Optional.of(input.to(graph.transform(name, (Object event) -> Optional.ofNullable(operator.apply(event))))
                .to(graph.filter(name + " gave an event", (Optional<Object> result) -> result.isPresent()))
                .to(graph.transform(name + "'s event", (Optional<Object> result) -> result.orElseThrow())));
    }

    private static Optional<ParameterizedType> kindOf(Class<?> type) {
        return Stream.concat(Stream.of(type.getGenericInterfaces()), Stream.ofNullable(type.getGenericSuperclass()))
                .flatMap(parent -> parent instanceof ParameterizedType generic
                        ? (KINDS.contains(generic.getRawType())
                                ? Stream.of(generic)
                                : kindOf((Class<?>) generic.getRawType()).stream())
                        : kindOf((Class<?>) parent).stream())
                .findFirst();
    }

    private Class<?> eventType(Type argument) {
        if (!(argument instanceof Class<?> event)) {
            throw new InputException(type.getName() + " must name the type of its events where it implements "
                    + kind.getSimpleName() + ", and not " + argument.getTypeName());
        }
        try {
            if (event != DynamicEvent.class) {
                Format.of(event);
            }
            return event;
        } catch (FormatException e) {
            throw new InputException(type.getName() + ": " + e.getMessage());
        }
    }
}
