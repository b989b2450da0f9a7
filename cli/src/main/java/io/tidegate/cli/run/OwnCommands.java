package io.tidegate.cli.run;

import io.tidegate.cli.base.YamlNode;
import io.tidegate.cli.stones.StonePlan;
import io.tidegate.cli.workflow.Workflow.Member;
import java.util.ArrayList;
import java.util.List;

/** The options by which Tidegate's own commands meet their peers, so that a workflow's file need not spell them out. */
final class OwnCommands {
    private static final List<String> MEETING = List.of("--from", "--to", "--listen", "--contact-file");

    /** A publisher that is named is missed if it never comes, but arguments have a limit. */
    private static final int MOST_NAMED = 256;

    private OwnCommands() {}

    /** Returns the options to add to the arguments of {@code tidegate}: none if they already say how to meet. */
    static List<String> options(List<String> arguments, Member member, Wiring wiring, boolean fromTheFirst) {
        if (arguments.size() < 2 || MEETING.stream().anyMatch(option -> has(arguments, option))) {
            return List.of();
        }
        String command = arguments.get(0).equals("array") ? "array " + arguments.get(1) : arguments.get(0);
        List<String> options = new ArrayList<>();
        switch (command) {
            case "pub", "replay", "array send" -> {
                String stream = stream(arguments, command, member, member.publishes(), "publishes");
                options.addAll(List.of("--contact-file", wiring.contactFile(member, StonePlan.RANK)));
                if (!has(arguments, "--wait-for")) {
                    options.addAll(List.of("--wait-for", Integer.toString(wiring.subscribers(stream))));
                }
            }
            case "sub", "record" -> {
                String stream = stream(arguments, command, member, member.subscribes(), "subscribes");
                List<String> publishers = wiring.publishers(stream);
                if (publishers.size() > MOST_NAMED) {
                    options.addAll(List.of(
                            "--from",
                            wiring.contactFolder(stream),
                            "--publishers",
                            Integer.toString(publishers.size())));
                } else {
                    publishers.forEach(contact -> options.addAll(List.of("--from", contact)));
                }
                if (!has(arguments, "--start") && fromTheFirst) {
                    options.addAll(List.of("--start", "1"));
                }
            }
            case "array receive" -> {
                options.addAll(List.of(
                        "--from",
                        wiring.contactFolder(stream(arguments, command, member, member.subscribes(), "subscribes"))));
                if (member.count() > 1 && !has(arguments, "--rank")) {
                    options.addAll(List.of("--rank", StonePlan.RANK + "/" + member.count()));
                }
            }
            default -> {}
        }
        return options;
    }

    private static String stream(
            List<String> arguments, String command, Member member, List<YamlNode> declared, String key) {
        if (declared.size() != 1) {
            throw member.node().faultOfName("'tidegate " + command + "' needs '" + key + "', with its one stream");
        }
        String stream = declared.get(0).text();
        if (!command.equals("replay") && !arguments.contains(stream)) {
            throw declared.get(0)
                    .fault("the command of '" + member.name() + "' does not name the stream '" + stream + "'");
        }
        return stream;
    }

    private static boolean has(List<String> arguments, String option) {
        return arguments.stream().anyMatch(argument -> argument.equals(option) || argument.startsWith(option + "="));
    }
}
