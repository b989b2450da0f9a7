package io.tidegate.cli.stones;

import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One stone with all its wiring worked out, as the workflow hands it to the process that runs it. Empty text is a part left out.
 *
 * @param name what errors call it
 * @param resumed whether its process has been started before
 * @param group the group in which the ranks share the inputs
 * @param subscribers how many subscriptions the output has to wait for
 */
public record StonePlan(
        String name,
        List<Input> inputs,
        boolean resumed,
        String where,
        String group,
        AttrList subscription,
        Map<String, String> select,
        String type,
        AttrList settings,
        String output,
        int subscribers,
        AttrList publication) {
    /** Stands for the number of a rank wherever that is not known yet. No text of a user's holds it by chance. */
    public static final String RANK = "rank5f0c1e7a94d2b36885e1";

    /** A stream, and the contact files of those of its publishers that have not finished. */
    public record Input(String stream, List<String> contacts) {}

    /** Returns the file whose presence says that the rank with this contact file has finished its work. */
    public static Path finishedMark(String contactFile) {
        return Path.of(contactFile + ".finished");
    }

    /** Returns it as one line. */
    public String toLine() {
        return AttrList.empty()
                .with("name", name)
                .with(
                        "inputs",
                        inputs.stream()
                                .map(input -> AttrList.empty()
                                        .with("stream", input.stream())
                                        .with("contacts", input.contacts()))
                                .toList())
                .with("resumed", resumed)
                .with("where", where)
                .with("group", group)
                .with("subscription", subscription)
                .with("fields", List.copyOf(select.keySet()))
                .with("sources", List.copyOf(select.values()))
                .with("type", type)
                .with("settings", settings)
                .with("output", output)
                .with("subscribers", subscribers)
                .with("publication", publication)
                .toJson();
    }

    static StonePlan parse(String line) {
        AttrList plan = AttrList.fromJson(line);
        List<String> fields = plan.get(Key.text("fields").list());
        List<String> sources = plan.get(Key.text("sources").list());
        Map<String, String> select = new LinkedHashMap<>();
        IntStream.range(0, fields.size()).forEach(i -> select.put(fields.get(i), sources.get(i)));
        return new StonePlan(
                plan.get(Key.text("name")),
                plan.get(Key.nested("inputs").list()).stream()
                        .map(input -> new Input(
                                input.get(Key.text("stream")),
                                input.get(Key.text("contacts").list())))
                        .toList(),
                plan.get(Key.bool("resumed")),
                plan.get(Key.text("where")),
                plan.get(Key.text("group")),
                plan.get(Key.nested("subscription")),
                select,
                plan.get(Key.text("type")),
                plan.get(Key.nested("settings")),
                plan.get(Key.text("output")),
                plan.get(Key.integer("subscribers", 0, Integer.MAX_VALUE)).intValue(),
                plan.get(Key.nested("publication")));
    }
}
