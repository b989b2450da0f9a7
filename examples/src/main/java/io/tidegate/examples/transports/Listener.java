package io.tidegate.examples.transports;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;

/** Takes a greeting from one dialler, over whichever transport that one picks. */
public final class Listener {
    record Greeting(String text) {}

    private Listener() {}

    public static void main(String[] args) {
        try (var cm = ConnectionManager.open()) {
            var greetings =
                    cm.subscribe("greetings", Greeting.class).onEvent(greeting -> System.out.println(greeting.text()));
            cm.listen(AttrList.parse("contact-file=run/greetings.contact"));
            greetings.awaitEnd();
        }
    }
}
