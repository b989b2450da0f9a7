package io.tidegate.cli.run;

import io.tidegate.ConnectionManager;
import io.tidegate.DynamicEvent;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.YamlNode;
import io.tidegate.cli.stones.StoneClass;
import io.tidegate.cli.stones.StonePlan;
import io.tidegate.cli.workflow.Attributes;
import io.tidegate.cli.workflow.Workflow;
import io.tidegate.cli.workflow.Workflow.Member;
import io.tidegate.cli.workflow.Workflow.Stone;
import java.io.File;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Refuses, before anything starts, what would fail a process at its start: an attribute, a filter, a class or a program. */
final class Preflight {
    private final Invocations invocations;
    private final Launcher launcher;
    private final ClassLoader loader;
    private final Set<Path> named = new HashSet<>();
    private final Set<Path> written = new HashSet<>();

    private Preflight(Invocations invocations, Launcher launcher, ClassLoader loader) {
        this.invocations = invocations;
        this.launcher = launcher;
        this.loader = loader;
    }

    static void check(Workflow workflow, Invocations invocations, Launcher launcher, UserClasses classes)
            throws IOException {
        if (launcher.startsAllRanks() && !isProgram(launcher.program(), System.getenv())) {
            throw new InputException(
                    launcher.program() + " is not on the PATH; --launcher local runs the workflow on this host");
        }
        try (URLClassLoader loader = classes.loader()) {
            var preflight = new Preflight(invocations, launcher, loader);
            preflight.named.add(workflow.file().toAbsolutePath().normalize());
            for (Member member : workflow.members()) {
                for (String word : invocations.of(member, false).words()) {
                    IntStream.range(0, word.contains(StonePlan.RANK) ? member.count() : 1)
                            .forEach(rank -> preflight.named.add(ofRank(word, rank)));
                }
            }
            for (Member member : workflow.members()) {
                preflight.check(member);
            }
        }
    }

    private void check(Member member) throws IOException {
        for (String own : List.of("name", "contact-file")) {
            if (member.attributes().values().has(own)) {
                throw member.attributes().fault(own + " is set by the workflow, for each rank", member.node());
            }
        }
        Invocation invocation = invocations.of(member, false);
        // A trace is the one setting that has a manager write a file at once.
        AttrList settings = ofFirstRank(invocations.attributes(member).without("trace"));
        try (ConnectionManager manager = ConnectionManager.open(settings)) {
            member.stones().forEach(stone -> check(stone, invocations.plan(member, stone, false), manager));
        } catch (AttrException e) {
            throw member.attributes().fault(String.valueOf(e.getMessage()), member.node());
        }
        String program = invocation.words().get(0).replace(StonePlan.RANK, "0");
        Map<String, String> environment = new HashMap<>(System.getenv());
        environment.putAll(invocation.environment());
        if (program.contains("=")) {
            throw member.command().get(0).fault("a program's name must not hold '='; give variables in 'env'");
        } else if (!launcher.startsAllRanks() && !isProgram(program, environment)) {
            throw member.command()
                    .get(0)
                    .fault("cannot run '" + program + "': there is no such program"
                            + (program.contains(" ")
                                    ? "; give each argument as an item of its own"
                                    : ", or it is not executable"));
        }
        member.output()
                .ifPresent(output -> checkOutput(output, invocation.output().orElseThrow(), member.count()));
        if (member.stones().isEmpty() && !member.publishes().isEmpty()) {
            checkLog(member, AttrList.empty(), member.attributes());
        }
        for (Stone stone : member.stones()) {
            if (stone.to().isPresent()) {
                checkLog(
                        member,
                        invocations.plan(member, stone, false).publication(),
                        stone.publication().values().has("log") ? stone.publication() : member.attributes());
            }
        }
    }

    private void checkLog(Member member, AttrList publication, Attributes origin) {
        invocations
                .attributes(member)
                .merge(publication)
                .find(Key.text("log"))
                .ifPresent(log -> claim(origin.nodes().getOrDefault("log", member.node()), log, member.count()));
    }

    private void checkOutput(YamlNode node, String pattern, int ranks) {
        if (pattern.equals("/dev/null")) {
            return;
        }
        for (Path file : claim(node, pattern, ranks)) {
            Path nearest = Stream.iterate(file, Path::getParent)
                    .filter(Files::exists)
                    .findFirst()
                    .orElseThrow();
            if (nearest.equals(file) == Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
                throw node.fault("cannot write the file " + file);
            } else if (named.contains(file)) {
                throw node.fault(file + " is this file, or an argument of a command, and would be emptied");
            }
        }
    }

    /** Returns the path of each rank, none of which may be another's. */
    private List<Path> claim(YamlNode node, String pattern, int ranks) {
        List<Path> paths = IntStream.range(0, ranks)
                .mapToObj(rank -> ofRank(pattern, rank))
                .toList();
        for (Path path : paths) {
            if (!written.add(path)) {
                throw node.fault(path + " would have two writers" + (ranks > 1 ? "; put $(rank) in the name" : ""));
            }
        }
        return paths;
    }

    private void check(Stone stone, StonePlan plan, ConnectionManager manager) {
        describe(manager, plan.publication(), stone.publication(), stone);
        SubscriptionBuilder<DynamicEvent> subscription =
                describe(manager, plan.subscription(), stone.subscription(), stone);
        stone.where()
                .ifPresent(where ->
                        at(where, () -> subscription.where(plan.where().replace(StonePlan.RANK, "0"))));
        stone.type()
                .ifPresent(name -> at(name, () -> {
                    StoneClass type = StoneClass.load(plan.type(), loader);
                    type.constructor(!plan.settings().isEmpty());
                    if (type.hasOutput() == plan.output().isEmpty()) {
                        throw new InputException(plan.type()
                                + (type.hasOutput()
                                        ? " passes events on, so the stone needs 'to'"
                                        : " is a Handler, which passes nothing on to 'to'"));
                    }
                }));
    }

    /** Describing a subscription checks the attributes of any call, and starts nothing. */
    private static SubscriptionBuilder<DynamicEvent> describe(
            ConnectionManager manager, AttrList settings, Attributes written, Stone stone) {
        try {
            return manager.subscribe(stone.from().get(0).text(), DynamicEvent.class, ofFirstRank(settings));
        } catch (AttrException e) {
            throw written.fault(String.valueOf(e.getMessage()), stone.node());
        }
    }

    private static void at(YamlNode node, Runnable check) {
        try {
            check.run();
        } catch (IllegalArgumentException e) {
            throw node.fault(String.valueOf(e.getMessage()));
        }
    }

    private static Path ofRank(String pattern, int rank) {
        return Path.of(pattern.replace(StonePlan.RANK, Integer.toString(rank)))
                .toAbsolutePath()
                .normalize();
    }

    private static AttrList ofFirstRank(AttrList settings) {
        return AttrList.parse(settings.toString().replace(StonePlan.RANK, "0"));
    }

    private static boolean isProgram(String name, Map<String, String> environment) {
        Stream<Path> places = name.contains("/")
                ? Stream.of(Path.of(name))
                : Pattern.compile(File.pathSeparator)
                        .splitAsStream(environment.getOrDefault("PATH", "/bin:/usr/bin"))
                        .map(folder -> Path.of(folder, name));
        return places.anyMatch(file -> Files.isRegularFile(file) && Files.isExecutable(file));
    }
}
