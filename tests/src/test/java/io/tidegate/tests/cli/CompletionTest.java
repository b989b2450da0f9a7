package io.tidegate.tests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.tests.support.Child;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class CompletionTest extends CommandFixture {
    @Test
    void bashCompletesCommandsOptionsAndFiles() throws IOException {
        write("run.jsonl", "");
        write("try.bash", """
                source <(tidegate completion)
                function=$(complete -p tidegate | sed 's/.*-F \\([^ ]*\\).*/\\1/')
                tab() {
                  COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*" COMPREPLY=()
                  "$function" 2>/dev/null
                  echo "${COMPREPLY[*]}"
                }
                tab tidegate tim
                tab tidegate perf --dur
                tab ./tidegate sub readings --wh
                tab tidegate timeline ru
                """);

        Child bash = shell("bash try.bash");

        assertSucceeds(bash);
        assertThat(bash.out().lines()).containsExactly("timeline", "--duration", "--where", "run.jsonl");
    }
}
