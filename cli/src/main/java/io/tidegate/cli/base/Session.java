package io.tidegate.cli.base;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * The life of a command's manager, which is closed however the command ends: on Ctrl-C and SIGTERM too, within a
 * bound. It belongs to the command's thread, and a shutdown hook reads it.
 */
public final class Session implements AutoCloseable {
    private static final Key<Path> CONTACT_FILE = Key.path("contact-file");
    private static final long CLOSE_MILLIS = 2000;
    private static final long UNWIND_MILLIS = 300;

    private final AttrList settings;
    private final ConnectionManager manager;
    private final CountDownLatch finished = new CountDownLatch(1);
    private volatile Runnable removeContactFile = () -> {};
    private volatile boolean abandoned;

    private Session(AttrList settings) {
        this.settings = settings;
        manager = ConnectionManager.open(settings);
    }

    /** Opens a manager. */
    public static Session open(AttrList settings) {
        var session = new Session(settings);
        Runtime.getRuntime().addShutdownHook(new Thread(session::shutDown, "tidegate-shutdown"));
        return session;
    }

    /** Returns the manager, which this session closes. */
    public ConnectionManager manager() {
        return manager;
    }

    /** Returns the text of a setting that the user gave, in an option or else in the environment. */
    public Optional<String> setting(String name) {
        AttrList environment = AttrList.parse(Objects.requireNonNullElse(System.getenv("TIDEGATE_ATTRS"), ""));
        return environment.merge(settings).find(Key.text(name));
    }

    /** Listens where the settings say. */
    public Contact listen() {
        Contact contact = manager.listen();
        settings.find(CONTACT_FILE).ifPresent(this::rememberContactFile);
        return contact;
    }

    /** Gives up on closing, so that peers see this process die and report it. */
    public void abandon() {
        abandoned = true;
    }

    @Override
    public void close() {
        try {
            if (!abandoned) {
                manager.close();
            }
        } finally {
            finished.countDown();
        }
    }

    private void shutDown() {
        Messages.silence();
        try {
            if (finished.getCount() > 0 && !abandoned) {
                var closer = new Thread(manager::close, "tidegate-close");
                // Undelivered events are what a signal asks for, and the exit status already says so.
                closer.setUncaughtExceptionHandler((thread, undelivered) -> {});
                closer.start();
                closer.join(CLOSE_MILLIS);
                // Lets the command write out what it has taken. One that is blocked on its input never will.
                finished.await(UNWIND_MILLIS, TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        removeContactFile.run();
    }

    /** The manager removes the file when it closes. This covers the exits that do not wait for that. */
    private void rememberContactFile(Path file) {
        byte[] ours = contentOf(file);
        removeContactFile = () -> {
            if (ours.length > 0 && Arrays.equals(ours, contentOf(file))) {
                file.toFile().delete();
            }
        };
    }

    private static byte[] contentOf(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException gone) {
            return new byte[0];
        }
    }
}
