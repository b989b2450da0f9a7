package io.tidegate.flink;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.PeerLostException;
import io.tidegate.StreamInfo;
import io.tidegate.TidegateException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who publishes what, at a source's contacts. Each contact is asked on a thread of its own, so one that is dead holds up no
 * other. Thread-safe.
 */
final class StreamDirectory implements AutoCloseable {
    private final ConnectionManager manager;
    private final List<Contact> given;
    private final Map<Contact, CompletableFuture<List<StreamInfo>>> questions = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        var thread = new Thread(task, "tidegate-flink-discovery");
        thread.setDaemon(true);
        thread.setContextClassLoader(StreamDirectory.class.getClassLoader());
        return thread;
    });

    StreamDirectory(ConnectionManager manager, List<String> contacts) {
        this.manager = manager;
        given = contacts.stream().map(Contact::parse).toList();
    }

    /** Returns the contacts that were given one by one. */
    List<Contact> named() {
        return given.stream().filter(contact -> !contact.isFolder()).toList();
    }

    /** Returns those, and the files that are in the folders now. It blocks on the file system. */
    Set<Contact> contacts() {
        Set<Contact> all = new LinkedHashSet<>(named());
        given.stream()
                .filter(Contact::isFolder)
                .forEach(folder -> all.addAll(filesIn(folder.file().orElseThrow())));
        return all;
    }

    /** Asks a contact for its streams, or returns the question that is still open there. */
    CompletableFuture<List<StreamInfo>> ask(Contact contact) {
        questions.values().removeIf(CompletableFuture::isDone);
        return questions.computeIfAbsent(
                contact, peer -> CompletableFuture.supplyAsync(() -> manager.streams(peer), threads));
    }

    /** Returns whether a question failed for want of a publisher, and not by a refusal or a bad setting. */
    static boolean isAbsence(@Nullable Throwable failure) {
        return failure instanceof DeadlineException || failure instanceof PeerLostException;
    }

    private static List<Contact> filesIn(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".contact"))
                    .sorted()
                    .map(Contact::of)
                    .toList();
        } catch (NoSuchFileException notYet) {
            return List.of();
        } catch (IOException e) {
            throw new TidegateException("cannot list the folder " + folder + ": " + e, e);
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
