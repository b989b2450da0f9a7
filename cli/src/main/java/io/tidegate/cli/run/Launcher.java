package io.tidegate.cli.run;

import io.tidegate.attr.AttrList;
import io.tidegate.cli.stones.StonePlan;
import io.tidegate.cli.workflow.Workflow.Member;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What starts a workflow's processes. {@code srun} and {@code mpirun} start all ranks of one with the same words, so {@code env -S}
 * puts each rank's number in. Unlike a wrapper, it becomes the program, which so keeps what the launcher gives to MPI.
 */
enum Launcher {
    LOCAL("TIDEGATE_RANK") {
        @Override
        List<String> options(Member member, Invocation invocation) {
            return List.of();
        }
    },

    SRUN("SLURM_PROCID") {
        @Override
        List<String> options(Member member, Invocation invocation) {
            List<String> options = new ArrayList<>(List.of(
                    "--job-name=" + member.name(),
                    "--ntasks=" + member.count(),
                    "--label",
                    "--input=none",
                    "--export=ALL",
                    "--kill-on-bad-exit=1",
                    "--wait=0"));
            String nodes = System.getenv("SLURM_JOB_NUM_NODES");
            if (nodes != null) {
                options.add("--nodes=" + Math.min(member.count(), Integer.parseInt(nodes)));
                // A step that waited for the resources of another would wait for ever, as that one needs its peer.
                if (invocation.launcherOptions().stream().noneMatch(option -> option.startsWith("--exclusive"))) {
                    options.add("--overlap");
                }
            }
            return options;
        }
    },

    MPIRUN("OMPI_COMM_WORLD_RANK") {
        @Override
        List<String> options(Member member, Invocation invocation) {
            List<String> options = new ArrayList<>(List.of(
                    "-n", Integer.toString(member.count()), "--tag-output", "--stdin", "none", "--oversubscribe"));
            // Two that start at once would race to make the same folder, and one would fail.
            options.addAll(List.of(
                    "--mca",
                    "orte_top_session_dir",
                    Path.of(System.getenv().getOrDefault("TMPDIR", "/tmp"), "ompi." + UUID.randomUUID())
                            .toString()));
            if (!invocation.launcherOptions().contains("--bind-to")) {
                options.addAll(List.of("--bind-to", "none"));
            }
            Stream.concat(
                            System.getenv().keySet().stream().filter(name -> name.startsWith("TIDEGATE_")),
                            shared(invocation).keySet().stream())
                    .distinct()
                    .forEach(name -> options.addAll(List.of("-x", name)));
            return options;
        }
    };

    private final String rankVariable;

    Launcher(String rankVariable) {
        this.rankVariable = rankVariable;
    }

    /** Returns the one for where this command runs: inside a Slurm job, or not. */
    static Launcher ofEnvironment() {
        return System.getenv("SLURM_JOB_ID") == null ? LOCAL : SRUN;
    }

    String program() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns whether the ranks of a process start, and so restart, together. */
    boolean startsAllRanks() {
        return this != LOCAL;
    }

    /** Returns the attributes that processes need for where it puts them. */
    AttrList attributes() {
        return startsAllRanks() ? AttrList.empty().with("address", "*:0") : AttrList.empty();
    }

    /** Prepares the start of the ranks from {@code first} on: that one, or all. */
    ProcessBuilder prepare(Member member, Invocation invocation, int first) {
        var builder = new ProcessBuilder();
        if (!startsAllRanks()) {
            UnaryOperator<String> ofRank = text -> text.replace(StonePlan.RANK, Integer.toString(first));
            invocation
                    .environment()
                    .forEach((name, value) -> builder.environment().put(name, ofRank.apply(value)));
            // Java would look for the program on its own PATH, and not on the one that the file sets.
            return builder.command(Stream.concat(
                            Stream.of("env", "--"), invocation.words().stream().map(ofRank))
                    .toList());
        }
        // Values stay out of the arguments where they can, as other users see those.
        builder.environment().putAll(shared(invocation));
        Stream<String> ofEachRank = invocation.environment().entrySet().stream()
                .filter(variable -> variable.getValue().contains(StonePlan.RANK))
                .map(variable -> variable.getKey() + "=" + variable.getValue());
        List<String> words = new ArrayList<>(List.of(program()));
        words.addAll(options(member, invocation));
        words.addAll(invocation.launcherOptions());
        words.addAll(List.of(
                "env",
                "-S",
                Stream.concat(ofEachRank, invocation.words().stream())
                        .map(this::quote)
                        .collect(Collectors.joining(" "))));
        return builder.command(words);
    }

    abstract List<String> options(Member member, Invocation invocation);

    private static Map<String, String> shared(Invocation invocation) {
        Map<String, String> variables = new LinkedHashMap<>(invocation.environment());
        variables.values().removeIf(value -> value.contains(StonePlan.RANK));
        return variables;
    }

    /** Within single quotes, {@code env -S} reads only these two escapes. */
    private String quote(String word) {
        return "'" + word.replace("\\", "\\\\").replace("'", "\\'").replace(StonePlan.RANK, "'${" + rankVariable + "}'")
                + "'";
    }
}
