package io.tidegate.cli.run;

import io.tidegate.TidegateException;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.YamlNode;
import io.tidegate.cli.stones.StonePlan;
import io.tidegate.cli.workflow.Topology;
import io.tidegate.cli.workflow.Workflow;
import io.tidegate.cli.workflow.Workflow.Member;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the ranks of one run find each other, and how many they wait for. A rank that has finished no longer counts, so one that
 * is started again does not wait for it. The main thread owns it.
 */
final class Wiring {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$(\\$?)\\(([^()]*)\\)");

    private final Workflow workflow;
    private final Topology topology;
    private final Path folder;
    private final Set<String> finished = new HashSet<>();

    Wiring(Workflow workflow, Topology topology, Path folder) {
        this.workflow = workflow;
        this.topology = topology;
        this.folder = folder;
    }

    void finish(Member member, int rank) {
        finished.add(member.label(Integer.toString(rank)));
        Path mark = StonePlan.finishedMark(contactFile(member, Integer.toString(rank)));
        try {
            Files.createDirectories(mark.resolveSibling(""));
            Files.write(mark, new byte[0]);
        } catch (IOException e) {
            throw new TidegateException("cannot write " + mark + ": " + Messages.reason(e), e);
        }
    }

    String contactFile(Member member, String rank) {
        return folder.resolve(topology.folder(member))
                .resolve(member.label(rank) + ".contact")
                .toString();
    }

    /** Returns the folder in which the publishers of a stream have their contact files. */
    String contactFolder(String stream) {
        return folder.resolve(topology.folder(topology.publishers(stream).get(0))) + "/";
    }

    List<String> publishers(String stream) {
        return topology.publishers(stream).stream()
                .flatMap(member -> running(member).map(rank -> contactFile(member, rank)))
                .toList();
    }

    /** Returns whether a process only takes streams, and no event of theirs can come any more. */
    boolean hasNothingLeft(Member member) {
        return member.publishes().isEmpty()
                && !member.subscribes().isEmpty()
                && member.subscribes().stream()
                        .allMatch(stream -> publishers(stream.text()).isEmpty());
    }

    /** Returns whether a publisher keeps the stream in a log of the user's, which may hold earlier runs. */
    boolean isLogged(String stream) {
        return topology.publishers(stream).stream().anyMatch(member -> member.logs(stream));
    }

    int subscribers(String stream) {
        return (int)
                topology.subscribers(stream).stream().flatMap(this::running).count();
    }

    /** Replaces the placeholders in text that belongs to a process, or with null to none. */
    String expand(String text, YamlNode origin, @Nullable Member member) {
        return PLACEHOLDER
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1).isEmpty()
                                ? value(found.group(2), origin, member)
                                : found.group().substring(1)));
    }

    private String value(String placeholder, YamlNode origin, @Nullable Member member) {
        if (placeholder.equals("dir")) {
            return String.valueOf(workflow.file().toAbsolutePath().getParent());
        } else if (member == null) {
            throw origin.fault("only $(dir) can stand here, and not $(" + placeholder + ")");
        }
        int colon = placeholder.indexOf(':');
        String stream = placeholder.substring(colon + 1);
        return switch (colon < 0 ? placeholder : placeholder.substring(0, colon + 1)) {
            case "rank" -> StonePlan.RANK;
            case "ranks" -> Integer.toString(member.count());
            case "contacts:" -> contactFolder(published(stream, origin));
            case "publishers:" ->
                Integer.toString(publishers(published(stream, origin)).size());
            case "subscribers:" -> Integer.toString(subscribers(published(stream, origin)));
            default ->
                throw origin.fault("unknown placeholder $(" + placeholder
                        + "); there are $(dir), $(rank), $(ranks), $(contacts:STREAM),"
                        + " $(publishers:STREAM) and $(subscribers:STREAM). For the text itself, write $$("
                        + placeholder + ")");
        };
    }

    private String published(String stream, YamlNode origin) {
        if (topology.publishers(stream).isEmpty()) {
            throw origin.fault("nobody publishes '" + stream + "'");
        }
        return stream;
    }

    private Stream<String> running(Member member) {
        return IntStream.range(0, member.count())
                .mapToObj(Integer::toString)
                .filter(rank -> !finished.contains(member.label(rank)));
    }
}
