package io.tidegate.cli.workflow;

import io.tidegate.cli.base.YamlNode;
import io.tidegate.cli.workflow.Workflow.Member;
import io.tidegate.cli.workflow.Workflow.Stone;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Who publishes and who takes each stream of a workflow. Making one refuses streams that lead nowhere, or in a circle. Immutable. */
public final class Topology {
    private final Map<String, List<Member>> publishers = new LinkedHashMap<>();
    private final Map<String, List<Member>> subscribers = new LinkedHashMap<>();
    private final Map<String, String> folders = new HashMap<>();

    /** Checks a workflow. */
    public Topology(Workflow workflow) {
        for (Member member : workflow.members()) {
            member.publishes()
                    .forEach(stream -> publishers
                            .computeIfAbsent(stream.text(), name -> new ArrayList<>())
                            .add(member));
            member.subscribes()
                    .forEach(stream -> subscribers
                            .computeIfAbsent(stream.text(), name -> new ArrayList<>())
                            .add(member));
        }
        workflow.members().forEach(this::refuseUnpublished);
        workflow.members().forEach(this::refuseUntaken);
        refuseCycles(workflow);
        workflow.members().forEach(member -> shareFolder(member, member.name()));
    }

    /** Returns the names of the streams. */
    public Set<String> streams() {
        return Collections.unmodifiableSet(publishers.keySet());
    }

    /** Returns the processes that publish a stream. */
    public List<Member> publishers(String stream) {
        return publishers.getOrDefault(stream, List.of());
    }

    /** Returns the processes that take a stream, once for each of their subscriptions. */
    public List<Member> subscribers(String stream) {
        return subscribers.getOrDefault(stream, List.of());
    }

    /** Returns the name of the folder of a process's contact files. All publishers of a stream have the same. */
    public String folder(Member member) {
        return folders.getOrDefault(member.name(), member.name());
    }

    private void shareFolder(Member member, String folder) {
        if (folders.putIfAbsent(member.name(), folder) == null) {
            member.publishes()
                    .forEach(stream -> publishers(stream.text()).forEach(other -> shareFolder(other, folder)));
        }
    }

    private void refuseUnpublished(Member member) {
        for (YamlNode stream : member.subscribes()) {
            List<Member> sources = publishers(stream.text());
            if (sources.isEmpty()) {
                throw stream.fault("nobody publishes '" + stream.text() + "'; "
                        + (publishers.isEmpty()
                                ? "a command names its streams in 'publishes'"
                                : "the streams are " + String.join(", ", streams())));
            } else if (!member.background() && sources.stream().anyMatch(Member::background)) {
                throw stream.fault("'" + member.name() + "' would wait for the end of '" + stream.text()
                        + "', whose publisher is in the background; put both there, or neither");
            }
        }
    }

    private void refuseUntaken(Member member) {
        for (YamlNode stream : member.publishes()) {
            if (subscribers(stream.text()).isEmpty() && !member.logs(stream.text())) {
                throw stream.fault("nobody takes '" + stream.text()
                        + "', so its events would be lost; subscribe to it, or give it a 'log'");
            }
        }
    }

    /** Each stream of a cycle would end only after the one before it, so none would. */
    private static void refuseCycles(Workflow workflow) {
        Map<String, List<YamlNode>> next = new LinkedHashMap<>();
        BiConsumer<List<YamlNode>, List<YamlNode>> lead = (inputs, outputs) -> inputs.forEach(input ->
                next.computeIfAbsent(input.text(), name -> new ArrayList<>()).addAll(outputs));
        for (Member member : workflow.members()) {
            if (member.stones().isEmpty()) {
                lead.accept(member.subscribes(), member.publishes());
            }
            for (Stone stone : member.stones()) {
                lead.accept(stone.from(), stone.to().stream().toList());
            }
        }
        Set<String> cleared = new HashSet<>();
        next.keySet().forEach(stream -> follow(stream, next, new LinkedHashSet<>(), cleared));
    }

    private static void follow(String stream, Map<String, List<YamlNode>> next, Set<String> path, Set<String> cleared) {
        if (cleared.contains(stream)) {
            return;
        }
        path.add(stream);
        for (YamlNode output : next.getOrDefault(stream, List.of())) {
            String name = output.text();
            if (path.contains(name)) {
                throw output.fault("the streams form a cycle, which would never end: "
                        + path.stream()
                                .dropWhile(before -> !before.equals(name))
                                .collect(Collectors.joining(" -> ")) + " -> " + name);
            }
            follow(name, next, path, cleared);
        }
        path.remove(stream);
        cleared.add(stream);
    }
}
