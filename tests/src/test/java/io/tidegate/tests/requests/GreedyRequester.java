package io.tidegate.tests.requests;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.tests.requests.RequestTest.Load;
import io.tidegate.tests.requests.RequestTest.Note;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** A requester that asks the contact named for many large replies at once, and waits for them. */
final class GreedyRequester {
    private GreedyRequester() {}

    public static void main(String[] arguments) throws Exception {
        try (var manager = ConnectionManager.open()) {
            var requester = manager.requester(Contact.parse(arguments[0]), "load", Note.class, Load.class);
            CompletableFuture<?>[] replies = new CompletableFuture<?>[100];
            Arrays.setAll(replies, i -> requester.request(new Note("greedy"), Duration.ofMinutes(2)));
            CompletableFuture.allOf(replies).join();
        }
    }
}
