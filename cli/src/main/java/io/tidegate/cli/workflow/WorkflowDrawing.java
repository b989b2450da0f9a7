package io.tidegate.cli.workflow;

import io.tidegate.cli.workflow.Workflow.Member;
import io.tidegate.cli.workflow.Workflow.Stone;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Draws a workflow in Graphviz's language: processes are boxes, and streams are the ovals between them. */
public final class WorkflowDrawing {
    private WorkflowDrawing() {}

    /** Returns the lines of the drawing. */
    public static List<String> of(Workflow workflow, Topology topology) {
        List<String> lines = new ArrayList<>(List.of("digraph workflow {", "  rankdir=LR;"));
        topology.streams().forEach(stream -> lines.add("  " + node(stream) + " [label=\"" + stream + "\"];"));
        for (Member member : workflow.members()) {
            String box = "\"" + member.name() + "\"";
            String label = Stream.concat(
                            Stream.of(member.count() == 1 ? member.name() : member.name() + " × " + member.count()),
                            member.stones().stream().flatMap(WorkflowDrawing::work))
                    .map(line ->
                            line.replace("\\", "\\\\").replace("\"", "\\\"").replace("&", "&amp;"))
                    .collect(Collectors.joining("\\n"));
            lines.add("  " + box + " [shape=box, " + (member.background() ? "style=dashed, " : "") + "label=\"" + label
                    + "\"];");
            member.subscribes().forEach(stream -> lines.add("  " + node(stream.text()) + " -> " + box + ";"));
            member.publishes().forEach(stream -> lines.add("  " + box + " -> " + node(stream.text()) + ";"));
        }
        lines.add("}");
        return lines;
    }

    private static String node(String stream) {
        return "\"stream " + stream + "\"";
    }

    private static Stream<String> work(Stone stone) {
        List<String> lines = new ArrayList<>();
        stone.where().ifPresent(where -> lines.add("where " + where.text().strip()));
        if (!stone.select().isEmpty()) {
            lines.add("select " + String.join(", ", stone.select().keySet()));
        }
        stone.type().ifPresent(type -> lines.add(type.text()));
        return lines.stream();
    }
}
