package io.tidegate.examples.shop;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import java.time.Duration;

/** What the services of the shop have in common. */
final class Service {
    /** Where the publishers' contact files are. */
    static final Contact OTHERS = Contact.parse("run/shop/");

    static final Duration PATIENCE = Duration.ofMinutes(1);

    private Service() {}

    /** Opens a manager that waits an hour for a peer that is down, and is closed by SIGTERM. */
    static ConnectionManager open(String name) {
        var cm = ConnectionManager.open(AttrList.parse("redial-timeout=1h").with("name", name));
        Runtime.getRuntime().addShutdownHook(new Thread(cm::close));
        return cm;
    }

    /** Publishes a stream with a log and a last value for each till, and lets the others find it. */
    static <T> Publication<T> publish(ConnectionManager cm, String name, String stream, Class<T> type) {
        Publication<T> publication =
                cm.publish(stream, type, AttrList.parse("key=till, retain=1").with("log", "run/logs/" + name));
        cm.listen(AttrList.empty().with("contact-file", "run/shop/" + name + ".contact"));
        return publication;
    }

    /** Subscribes at every publisher, from its first event or else from where this name has stopped. */
    static <T> SubscriptionBuilder<T> subscribe(ConnectionManager cm, String name, String stream, Class<T> type) {
        return cm.subscribe(stream, type, AttrList.parse("start=earliest").with("subscriber", name))
                .from(OTHERS);
    }

    /** Serves until a signal ends the process. */
    static void stay() throws InterruptedException {
        Thread.currentThread().join();
    }
}
