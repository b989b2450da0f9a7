package io.tidegate.cli.workflow;

import io.tidegate.cli.base.YamlNode;
import io.tidegate.cli.workflow.Workflow.Member;
import io.tidegate.cli.workflow.Workflow.Stone;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads a workflow's file, and refuses what is wrong within one entry. */
public final class WorkflowFile {
    private static final int MOST_PROCESSES = 1000;
    private static final int MOST_RANKS = 100_000;
    private static final int MOST_RESTARTS = 1_000_000;
    private static final List<String> LAUNCHERS = List.of("srun", "mpirun");
    private static final List<String> FILE_KEYS =
            List.of("processes", "attrs", "env", "classpath", "sources", "srun", "mpirun");
    private static final List<String> PROCESS_KEYS = List.of(
            "command",
            "stones",
            "count",
            "publishes",
            "subscribes",
            "attrs",
            "env",
            "output",
            "restarts",
            "background",
            "srun",
            "mpirun");
    private static final List<String> STONE_KEYS =
            List.of("from", "where", "select", "class", "settings", "to", "subscription", "publication");
    private static final Set<String> OWN_VARIABLES = Set.of("TIDEGATE_RANK", "TIDEGATE_RANKS", "TIDEGATE_WORKFLOW");

    private static final Pattern OWN_OPTIONS =
            Pattern.compile("-n[0-9]*|-np|-[oe]|--(np?|ntasks|output|error|output-filename)(=.*)?");

    private WorkflowFile() {}

    /** Reads it. */
    public static Workflow read(Path file) {
        YamlNode root = YamlNode.read(file);
        Map<String, YamlNode> top = root.members("a workflow", FILE_KEYS);
        YamlNode processes = top.get("processes");
        if (processes == null || processes.members().isEmpty()) {
            throw root.fault("a workflow needs 'processes', with one entry or more");
        } else if (processes.members().size() > MOST_PROCESSES) {
            throw processes.faultOfName(
                    "a workflow has at most " + MOST_PROCESSES + " processes; 'count' runs one many times");
        }
        List<Member> members = new ArrayList<>();
        processes.members().forEach((name, node) -> members.add(member(name, node, top)));
        if (members.stream().allMatch(Member::background)) {
            throw processes.faultOfName("every process is in the background, so all would be stopped at once");
        }
        return new Workflow(file, List.copyOf(members), items(top, "classpath"), items(top, "sources"));
    }

    private static Member member(String name, YamlNode node, Map<String, YamlNode> top) {
        if (!name.matches("[A-Za-z][A-Za-z0-9_-]{0,63}")) {
            throw node.faultOfName("a process's name is a letter, and then up to 63 letters, digits, - and _");
        }
        Map<String, YamlNode> keys = node.members("a process", PROCESS_KEYS);
        YamlNode command = keys.get("command");
        List<Stone> stones =
                items(keys, "stones").stream().map(WorkflowFile::stone).toList();
        if (items(keys, "command").isEmpty() == stones.isEmpty()) {
            throw node.faultOfName("process '" + name + "' needs either 'command' or 'stones'");
        } else if (command != null && command.isText()) {
            throw command.fault(
                    "a command is a list of arguments, as in [python, view.py, --fast]; no shell splits it");
        }
        List<YamlNode> publishes = streams(keys, "publishes");
        List<YamlNode> subscribes = streams(keys, "subscribes");
        if (!stones.isEmpty()) {
            Stream.concat(publishes.stream(), subscribes.stream()).findFirst().ifPresent(stream -> {
                throw stream.fault("stones name their streams in 'from' and 'to'");
            });
            publishes = distinct(
                    stones.stream().flatMap(stone -> stone.to().stream()).toList(),
                    "is the 'to' of two stones in one process; give one stone both sources, as in 'from: [a, b]', or each a process");
            subscribes = stones.stream().flatMap(stone -> stone.from().stream()).toList();
        }
        Map<String, List<YamlNode>> options = new HashMap<>();
        LAUNCHERS.forEach(launcher -> options.put(
                launcher,
                Stream.concat(items(top, launcher).stream(), items(keys, launcher).stream())
                        .toList()));
        options.values().stream()
                .flatMap(List::stream)
                .filter(option -> OWN_OPTIONS.matcher(option.text()).matches())
                .findFirst()
                .ifPresent(option -> {
                    throw option.fault("the workflow sets this for the launcher; use 'count' or 'output'");
                });
        return new Member(
                name,
                node,
                items(keys, "command"),
                stones,
                optional(keys, "count")
                        .map(count -> count.number(1, MOST_RANKS))
                        .orElse(1),
                publishes,
                subscribes,
                Attributes.NONE.and(top.get("attrs")).and(keys.get("attrs")),
                environment(top, keys),
                optional(keys, "output"),
                optional(keys, "restarts")
                        .map(restarts -> restarts.number(0, MOST_RESTARTS))
                        .orElse(0),
                optional(keys, "background").map(YamlNode::flag).orElse(false),
                options);
    }

    private static Stone stone(YamlNode node) {
        Map<String, YamlNode> keys = node.members("a stone", STONE_KEYS);
        if (items(keys, "from").isEmpty()) {
            throw node.fault("a stone needs 'from', with the stream that it takes");
        } else if (keys.containsKey("select") && keys.containsKey("class")) {
            throw node.fault("a stone has 'select' or 'class'; a class takes only the fields of its record anyway");
        } else if (keys.containsKey("settings") && !keys.containsKey("class")) {
            throw node.fault("'settings' are for the constructor of a 'class'");
        } else if (keys.containsKey("publication") && !keys.containsKey("to")) {
            throw node.fault("'publication' has the attributes of the stream in 'to'");
        }
        return new Stone(
                node,
                streams(keys, "from"),
                optional(keys, "where"),
                optional(keys, "select").map(WorkflowFile::selection).orElse(Map.of()),
                optional(keys, "class"),
                Attributes.NONE.and(keys.get("settings")),
                optional(keys, "to").map(WorkflowFile::stream),
                Attributes.NONE.and(keys.get("subscription")),
                Attributes.NONE.and(keys.get("publication")));
    }

    private static Map<String, String> selection(YamlNode node) {
        Map<String, String> fields = new LinkedHashMap<>();
        if (node.isMap()) {
            node.members().forEach((name, source) -> fields.put(name, source.text()));
        } else {
            distinct(node.items(), "is selected twice").forEach(field -> fields.put(field.text(), field.text()));
        }
        if (fields.isEmpty()) {
            throw node.fault("'select' names no field; leave it out to keep all");
        }
        return fields;
    }

    private static Map<String, YamlNode> environment(Map<String, YamlNode> top, Map<String, YamlNode> own) {
        Map<String, YamlNode> variables = new LinkedHashMap<>();
        Stream.of(top, own).forEach(keys -> optional(keys, "env").ifPresent(env -> variables.putAll(env.members())));
        variables.forEach((name, value) -> {
            if (!name.matches("[A-Za-z_][A-Za-z0-9_]*")) {
                throw value.faultOfName("a variable's name has letters, digits and _, and does not start with a digit");
            } else if (name.equals("TIDEGATE_ATTRS")) {
                throw value.faultOfName("give attributes in 'attrs'");
            } else if (OWN_VARIABLES.contains(name)) {
                throw value.faultOfName(name + " is set by the workflow");
            }
        });
        return variables;
    }

    private static List<YamlNode> streams(Map<String, YamlNode> keys, String key) {
        return distinct(items(keys, key).stream().map(WorkflowFile::stream).toList(), "is named twice");
    }

    private static YamlNode stream(YamlNode name) {
        if (!name.text().matches("[A-Za-z0-9._/:-]{1,255}")) {
            throw name.fault(
                    "a stream's name has up to 255 letters, digits and the signs . - _ / :; write several as [a, b]");
        }
        return name;
    }

    private static List<YamlNode> distinct(List<YamlNode> names, String complaint) {
        Set<String> seen = new HashSet<>();
        for (YamlNode name : names) {
            if (!seen.add(name.text())) {
                throw name.fault("'" + name.text() + "' " + complaint);
            }
        }
        return names;
    }

    private static Optional<YamlNode> optional(Map<String, YamlNode> keys, String key) {
        return Optional.ofNullable(keys.get(key));
    }

    private static List<YamlNode> items(Map<String, YamlNode> keys, String key) {
        return optional(keys, key).map(YamlNode::items).orElse(List.of());
    }
}
