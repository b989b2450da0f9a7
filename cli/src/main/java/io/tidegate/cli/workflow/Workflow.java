package io.tidegate.cli.workflow;

import io.tidegate.cli.base.YamlNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A workflow as its file describes it. Values keep their nodes, so that a later check can name the line. Immutable.
 *
 * @param classpath jars and folders of classes
 * @param sources Java files, and folders of them, to compile
 */
public record Workflow(Path file, List<Member> members, List<YamlNode> classpath, List<YamlNode> sources) {
    /**
     * One entry of {@code processes}, which runs as {@code count} ranks. It has a command or stones.
     *
     * @param launcherOptions further arguments, by the name of the launcher
     */
    public record Member(
            String name,
            YamlNode node,
            List<YamlNode> command,
            List<Stone> stones,
            int count,
            List<YamlNode> publishes,
            List<YamlNode> subscribes,
            Attributes attributes,
            Map<String, YamlNode> environment,
            Optional<YamlNode> output,
            int restarts,
            boolean background,
            Map<String, List<YamlNode>> launcherOptions) {
        /** Returns whether the file gives one of its streams a log. */
        public boolean logs(String stream) {
            return attributes.values().has("log")
                    || stones.stream()
                            .anyMatch(stone -> stone.to().map(YamlNode::text).equals(Optional.of(stream))
                                    && stone.publication().values().has("log"));
        }

        /** Returns what output and errors call one rank. */
        public String label(String rank) {
            return count == 1 ? name : name + "." + rank;
        }
    }

    /**
     * One way from streams to a stream, or to standard output.
     *
     * @param select the source of each field, by its new name; empty to keep all
     */
    public record Stone(
            YamlNode node,
            List<YamlNode> from,
            Optional<YamlNode> where,
            Map<String, String> select,
            Optional<YamlNode> type,
            Attributes settings,
            Optional<YamlNode> to,
            Attributes subscription,
            Attributes publication) {}
}
