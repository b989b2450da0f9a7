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
                text.append(stone.gate.isFrozen() ? ", style=dashed];\n" : "];\n");
            }
            ids.forEach((stone, id) -> {
                for (Port<?> port : stone.outputs) {
                    Wire wire = Objects.requireNonNull(port.wire());
                    String label = label(wire);
                    text.append("  " + id + " -> " + ids.get(wire.to));
                    text.append(label.isEmpty() ? ";\n" : " [label=" + quote(label) + "];\n");
                }
            });
        }
        return text.append("}\n").toString();
    }

    private static String label(Wire wire) {
        String from = wire.port.label;
        String to = wire.input instanceof Inlet<?> inlet ? inlet.name : "";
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
