package consumer;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.attr.AttrList;
import java.time.Duration;

/** Publishes or receives one event, which is too large to travel inline. */
public final class Main {
    record Reading(String sensor, double[] values) {}

    public static void main(String[] args) throws Exception {
        try (var cm = ConnectionManager.open()) {
            if (args[0].equals("publish")) {
                var readings = cm.publish("readings", Reading.class);
                cm.listen(AttrList.parse("contact-file=" + args[1]));
                readings.awaitSubscribers(1, Duration.ofSeconds(30));
                double[] values = new double[100_000];
                values[values.length - 1] = 21.5;
                readings.submit(new Reading("t1", values));
                readings.end();
            } else {
                cm.subscribe("readings", Reading.class)
                        .from(Contact.parse("./" + args[1]))
                        .onEvent(Main::print)
                        .awaitEnd();
            }
        }
    }

    private static void print(Reading reading) {
        double[] values = reading.values();
        System.out.println(Main.class.getModule().getName() + ": " + reading.sensor() + " has " + values.length
                + " values, the last " + values[values.length - 1]);
    }
}
