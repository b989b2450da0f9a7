package io.tidegate.tests.requests;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.requests.RequestTest.Note;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A server that prints its first request, and never answers. It writes its contact to the file named. */
final class StuckServer {
    private StuckServer() {}

    public static void main(String[] arguments) throws Exception {
        var never = new CountDownLatch(1);
        try (var manager = ConnectionManager.open()) {
            manager.serve("echo", Note.class, Note.class, note -> {
                System.out.println("got " + note.text());
                never.await(2, TimeUnit.MINUTES);
                return note;
            });
            manager.listen(AttrList.empty().with("contact-file", arguments[0]));
            never.await(2, TimeUnit.MINUTES);
        }
    }
}
