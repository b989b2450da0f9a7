package io.tidegate.cli.run;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What to start for the ranks of one process. In all its text, {@link io.tidegate.cli.stones.StonePlan#RANK} stands for a rank's number.
 *
 * @param launcherOptions the file's further arguments for the launcher
 * @param output the file for standard output, if it has one
 */
record Invocation(
        List<String> words, Map<String, String> environment, List<String> launcherOptions, Optional<String> output) {}
