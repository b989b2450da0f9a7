package io.tidegate.cli.workflow;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.YamlNode;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Attributes from a workflow's file, each with the node that set it. Immutable. */
public record Attributes(AttrList values, Map<String, YamlNode> nodes) {
    static final Attributes NONE = new Attributes(AttrList.empty(), Map.of());

    private static final int DEPTH_LIMIT = 8;

    /** Adds those of a node: text as in {@code --attrs}, or names with values as in {@code --config}. */
    Attributes and(@Nullable YamlNode node) {
        if (node == null) {
            return this;
        }
        Map<String, YamlNode> origins = new LinkedHashMap<>();
        AttrList added;
        if (node.isText()) {
            try {
                added = AttrList.parse(node.text());
            } catch (AttrException e) {
                throw node.fault(String.valueOf(e.getMessage()));
            }
            added.names().forEach(name -> origins.put(name, node));
        } else {
            added = flatten(node, "", 1, origins);
        }
        nodes.forEach(origins::putIfAbsent);
        return new Attributes(values.merge(added), origins);
    }

    /** Returns the attributes with each piece of text replaced by what a function makes of it and its node. */
    public AttrList resolve(BiFunction<String, YamlNode, String> expand) {
        AttrList resolved = values;
        for (Map.Entry<String, YamlNode> origin : nodes.entrySet()) {
            Object value = values.value(origin.getKey()).orElseThrow();
            if (value instanceof List<?> list) {
                resolved = resolved.with(
                        origin.getKey(),
                        list.stream()
                                .map(item -> expand.apply(item.toString(), origin.getValue()))
                                .toList());
            } else if (value instanceof String text) {
                resolved = resolved.with(origin.getKey(), expand.apply(text, origin.getValue()));
            }
        }
        return resolved;
    }

    /** Returns an error that points at the attribute which its cause names, or else at {@code owner}. */
    public InputException fault(String cause, YamlNode owner) {
        return nodes.entrySet().stream()
                .filter(origin -> cause.contains(origin.getKey()))
                .min(Comparator.comparingInt((Map.Entry<String, YamlNode> origin) -> cause.indexOf(origin.getKey()))
                        .thenComparingInt(origin -> -origin.getKey().length()))
                .map(Map.Entry::getValue)
                .orElse(owner)
                .faultOfName(cause);
    }

    private static AttrList flatten(YamlNode map, String prefix, int depth, Map<String, YamlNode> origins) {
        if (depth > DEPTH_LIMIT) {
            throw map.fault("names nest more than " + DEPTH_LIMIT + " levels deep");
        }
        AttrList found = AttrList.empty();
        for (Map.Entry<String, YamlNode> member : map.members().entrySet()) {
            String name = prefix + member.getKey();
            YamlNode value = member.getValue();
            if (value.isMap()) {
                found = found.merge(flatten(value, name + ".", depth + 1, origins));
                continue;
            } else if (origins.put(name, value) != null) {
                throw value.faultOfName("'" + name + "' is set twice");
            }
            try {
                found = found.with(
                        name,
                        value.isText()
                                ? value.text()
                                : value.items().stream().map(YamlNode::text).toList());
            } catch (AttrException e) {
                throw value.faultOfName(String.valueOf(e.getMessage()));
            }
        }
        return found;
    }
}
