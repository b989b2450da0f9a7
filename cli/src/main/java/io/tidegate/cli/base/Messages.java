package io.tidegate.cli.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Everything that goes to standard error, in UTF-8. Any thread may call it. */
public final class Messages {
    private static final PrintStream ERR = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    private static final String ERASE_LINE = "\r\033[K";
    private static final int PATIENCE_SECONDS = 3;
    private static final int REMEMBERED = 16;
    private static final Deque<String> RECENT = new ArrayDeque<>();

    private static volatile boolean silent;
    private static volatile boolean statusShown;

    private Messages() {}

    /** Prints one line, whatever the text holds. */
    public static void say(String text) {
        show(List.of("tidegate: " + text));
    }

    /** As {@link #say}, unless it was said lately: the library both logs a failure and throws it. */
    static void sayOnce(String text) {
        synchronized (RECENT) {
            if (RECENT.contains(text)) {
                return;
            }
            if (RECENT.size() == REMEMBERED) {
                RECENT.removeFirst();
            }
            RECENT.addLast(text);
            // Under the lock, so that a thread which finds the text cannot exit before it is out.
            say(text);
        }
    }

    /** Lets what was said lately be said again, because it would be news. */
    public static void forget() {
        synchronized (RECENT) {
            RECENT.clear();
        }
    }

    /** Prints lines with no prefix. */
    public static void show(List<String> lines) {
        for (String line : lines) {
            if (!silent) {
                // One write a line, so that processes which share a terminal do not mix theirs.
                ERR.writeBytes(((statusShown ? ERASE_LINE : "") + escape(line) + "\n").getBytes(UTF_8));
            }
        }
    }

    /** Draws a line on the terminal that the next one, or a message, replaces. Empty text erases it. */
    public static void status(String text) {
        if (!silent && (statusShown || !text.isEmpty())) {
            statusShown = !text.isEmpty();
            // With wrapping off, since a line that had wrapped could not be erased.
            ERR.writeBytes((ERASE_LINE + "\033[?7l" + escape(text) + "\033[?7h").getBytes(UTF_8));
        }
    }

    /** Runs a step that is usually quick, and says {@code text} if it is not. */
    public static <T> T ifSlow(String text, Supplier<T> step) {
        var done = new CompletableFuture<Boolean>();
        CompletableFuture.delayedExecutor(PATIENCE_SECONDS, TimeUnit.SECONDS, Runnable::run)
                .execute(() -> {
                    if (!done.isDone()) {
                        say(text);
                    }
                });
        try {
            return step.get();
        } finally {
            done.complete(true);
        }
    }

    /** Drops all later messages. After a signal, they would only describe the shutdown that the user asked for. */
    public static void silence() {
        status("");
        silent = true;
    }

    /** Returns a count with its noun, as in {@code 1 event} or {@code 2,000 events}. */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** Returns why a file operation failed, without the path or the exception's class. */
    public static String reason(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "no such file";
        }
        if (failure instanceof AccessDeniedException) {
            return "permission denied";
        }
        String reason = failure instanceof FileSystemException file ? file.getReason() : failure.getMessage();
        return Objects.requireNonNullElse(reason, failure.getClass().getSimpleName());
    }

    /** Spells out the characters with which a peer or a file could break a line, reorder it or steer a terminal. */
    static String escape(String text) {
        var safe = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR ->
                    Character.toString(c)
                            .chars()
                            .forEach(unit ->
                                    safe.append(unit == '\n' ? "\\n" : String.format(Locale.ROOT, "\\u%04x", unit)));
                default -> safe.appendCodePoint(c);
            }
        });
        return safe.toString();
    }
}
