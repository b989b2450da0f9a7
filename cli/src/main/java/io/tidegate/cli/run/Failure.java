package io.tidegate.cli.run;

import java.util.regex.Pattern;

/**
 * Why a launch ended badly.
 *
 * @param label the rank that failed, or its process if that is not known
 * @param lastWords the cause that it gave, or nothing
 */
record Failure(String label, int status, String lastWords) {
    /** What the name of each rank's manager begins with, which sets it apart from the other words of an error. */
    static final String MANAGER_PREFIX = "workflow/";

    private static final int SIGNALLED = 128;

    /** Returns whether its cause names a rank of a process, as the errors about a peer do, by that rank's name or contact file. */
    boolean blames(String process) {
        return !wasKilled()
                && !label.matches(process + "(\\.[0-9]+)?")
                && Pattern.compile(MANAGER_PREFIX + process + "(?![\\w-])|/" + process + "(\\.[0-9]+)?\\.contact")
                        .matcher(lastWords)
                        .find();
    }

    @Override
    public String toString() {
        return wasKilled()
                ? label + " was ended by signal " + (status - SIGNALLED)
                : label + " failed with exit status " + status + (lastWords.isEmpty() ? "" : ": " + lastWords);
    }

    private boolean wasKilled() {
        return status > SIGNALLED && status <= SIGNALLED + 64;
    }
}
