package io.tidegate.examples.transports;

import io.tidegate.Connection;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrList;

/**
 * Dials with the attributes given as arguments. One value, as in {@code transport=socket}, requires it. A list, as in
 * {@code fabric.provider=verbs|local}, is an order of preference.
 */
public final class Dialler {
    record Greeting(String text) {}

    private Dialler() {}

    public static void main(String[] args) {
        try (var cm = ConnectionManager.open(AttrList.parse(String.join(",", args)))) {
            var greetings = cm.publish("greetings", Greeting.class);
            Connection connection = greetings.connect(Contact.parse("run/greetings.contact"));

            System.out.println("using " + connection.transport());
            for (TransportStatus other : connection.rejected()) {
                System.out.println("not " + other.name() + ": " + other.reason().orElseThrow());
            }
            greetings.submit(new Greeting("hello over " + connection.transport()));
            greetings.end();
        }
    }
}
