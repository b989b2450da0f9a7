package io.tidegate.internal.statistics;

import io.tidegate.ConnectionManager;
import io.tidegate.Statistics;
import io.tidegate.TidegateException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.DynamicMBean;
import javax.management.ImmutableDescriptor;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import javax.management.openmbean.ArrayType;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenMBeanAttributeInfoSupport;
import javax.management.openmbean.OpenType;
import javax.management.openmbean.SimpleType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A manager's statistics as a read-only MXBean. The mapping to open types is made here, because the JDK's own would
 * need a second set of exported interfaces, with getters. Immutable.
 */
final class StatisticsBean implements DynamicMBean {
    private static final Logger LOG = LoggerFactory.getLogger(ConnectionManager.class);

    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    private final Supplier<Statistics> statistics;
    private final ObjectName name;
    private final CompositeType type;
    private final MBeanInfo info;

    /** The items of {@link #type}, by the name of their attribute. */
    private final Map<String, String> items = new LinkedHashMap<>();

    StatisticsBean(String id, Supplier<Statistics> statistics) {
        this.statistics = statistics;
        try {
            name = new ObjectName("io.tidegate:type=ConnectionManager,id=" + id);
            type = (CompositeType) openType(Figures.class);
        } catch (JMException e) {
            throw new IllegalStateException(e);
        }
        List<MBeanAttributeInfo> attributes = new ArrayList<>();
        for (Field field : Field.of(Figures.class)) {
            String item = field.name();
            String attribute = Character.toUpperCase(item.charAt(0)) + item.substring(1);
            items.put(attribute, item);
            attributes.add(new OpenMBeanAttributeInfoSupport(attribute, item, type.getType(item), true, false, false));
        }
        info = new MBeanInfo(
                Statistics.class.getName(),
                "The statistics of a Tidegate connection manager",
                attributes.toArray(MBeanAttributeInfo[]::new),
                null,
                null,
                null,
                new ImmutableDescriptor(JMX.MXBEAN_FIELD + "=true", JMX.IMMUTABLE_INFO_FIELD + "=true"));
    }

    void register() {
        try {
            server.registerMBean(this, name);
        } catch (JMException e) {
            throw new IllegalStateException(e);
        }
    }

    void unregister() {
        try {
            server.unregisterMBean(name);
        } catch (JMException e) {
            LOG.debug("{} was already unregistered", name, e);
        }
    }

    @Override
    public MBeanInfo getMBeanInfo() {
        return info;
    }

    @Override
    public Object getAttribute(String attribute) throws AttributeNotFoundException {
        String item = items.get(attribute);
        if (item == null) {
            throw new AttributeNotFoundException(attribute + " is none of " + items.keySet());
        }
        return take().get(item);
    }

    /** All come from one snapshot. */
    @Override
    public AttributeList getAttributes(String[] attributes) {
        CompositeData all = take();
        return new AttributeList(Stream.of(attributes)
                .filter(items::containsKey)
                .map(attribute -> new Attribute(attribute, all.get(items.get(attribute))))
                .toList());
    }

    @Override
    public void setAttribute(Attribute attribute) throws AttributeNotFoundException {
        throw new AttributeNotFoundException(attribute.getName() + " cannot be set: statistics are read-only");
    }

    @Override
    public AttributeList setAttributes(AttributeList attributes) {
        return new AttributeList();
    }

    @Override
    public Object invoke(String operation, Object[] arguments, String[] signature) throws ReflectionException {
        throw new ReflectionException(new NoSuchMethodException(operation), "statistics have no operations");
    }

    private CompositeData take() {
        try {
            return composite(statistics.get(), type);
        } catch (OpenDataException | TidegateException e) {
            // With no cause, as a remote client does not have Tidegate's classes.
            throw new IllegalStateException(e.getMessage());
        }
    }

    private static OpenType<?> openType(Class<?> of) throws OpenDataException {
        if (!of.isRecord()) {
            return of == Long.class ? SimpleType.LONG : of == Boolean.class ? SimpleType.BOOLEAN : SimpleType.STRING;
        }
        List<Field> fields = Field.of(of);
        OpenType<?>[] types = new OpenType<?>[fields.size()];
        for (int i = 0; i < types.length; i++) {
            OpenType<?> content = openType(fields.get(i).type());
            types[i] = fields.get(i).isList() ? ArrayType.getArrayType(content) : content;
        }
        String[] names = fields.stream().map(Field::name).toArray(String[]::new);
        String exported = of.getInterfaces()[0].getCanonicalName();
        return new CompositeType(exported, exported, names, names, types);
    }

    private static CompositeData composite(Object row, CompositeType as) throws OpenDataException {
        Map<String, @Nullable Object> values = new HashMap<>();
        for (Field field : Field.of(row.getClass())) {
            values.put(field.name(), open(field.in(row), as.getType(field.name())));
        }
        return new CompositeDataSupport(as, values);
    }

    private static @Nullable Object open(@Nullable Object value, OpenType<?> as) throws OpenDataException {
        if (value instanceof List<?> list && as instanceof ArrayType<?> array) {
            OpenType<?> element = array.getElementOpenType();
            Object opened = Array.newInstance(
                    element instanceof CompositeType ? CompositeData.class : String.class, list.size());
            for (int i = 0; i < list.size(); i++) {
                Array.set(opened, i, open(list.get(i), element));
            }
            return opened;
        }
        return value != null && as instanceof CompositeType composite ? composite(value, composite) : value;
    }
}
