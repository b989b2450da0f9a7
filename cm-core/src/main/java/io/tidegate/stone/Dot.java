package io.tidegate.stone;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** Draws a graph in Graphviz's language. Nodes are numbered, so that names need not differ. */
final class Dot {
    private Dot() {}

    static String of(Wiring wiring) {
        var text = new StringBuilder("digraph stones {\n  rankdir=LR;\n  node [shape=box];\n");
        synchronized (wiring) {
            Map<Stone, String> ids = new LinkedHashMap<>();
            for (Stone stone : wiring.stones()) {
                ids.put(stone, "s" + ids.size());
                text.append("  " + ids.get(stone) + " [label=" + quote(stone.name() + "\n" + stone.kind));
                text.append(stone.lock.isFrozen() ? ", style=dashed];\n" : "];\n");
            }
            ids.forEach((stone, id) -> {
                for (OutputPort<?> port : stone.outputs) {
                    Edge edge = Objects.requireNonNull(port.edge());
                    String label = label(edge);
                    text.append("  " + id + " -> " + ids.get(edge.to));
                    text.append(label.isEmpty() ? ";\n" : " [label=" + quote(label) + "];\n");
                }
            });
        }
        return text.append("}\n").toString();
    }

    private static String label(Edge edge) {
        String from = edge.port.label;
        String to = edge.input instanceof Inlet<?> inlet ? inlet.name : "";
        return from.isEmpty() || to.isEmpty() ? from + to : from + " / " + to;
    }

    /** Graphviz expands both backslash escapes and HTML entities in a label. */
    private static String quote(String label) {
        String escaped = label.replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("&", "&amp;")
                .replace("\n", "\\n");
        return "\"" + escaped.replaceAll("\\p{Cntrl}", " ") + "\"";
    }
}
