package io.tidegate.tests.statistics;

import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.ConnectionManager;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

public class JmxTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    private final MBeanServer server = ManagementFactory.getPlatformMBeanServer();

    record Tick(long n) {}

    /** What a client without Tidegate's classes might declare. */
    public interface ViewMXBean {
        long getSendMemoryCap();

        List<Sent> getPublications();
    }

    public record Sent(String stream, long submitted) {}

    @Test
    void theBeanIsReadThroughThePlatformServerUntilItsManagerCloses() throws JMException {
        ObjectName unwanted = nameOf(rig.manager("jmx=false"));
        ConnectionManager brief = rig.manager("");
        ObjectName gone = nameOf(brief);
        brief.close();
        Rig.Pair pair = rig.pair("memory.send=3MiB", "");
        pair.receiver().subscribe("s", Tick.class).open();
        pair.publish("s", Tick.class).submit(new Tick(1));
        ObjectName sender = nameOf(pair.sender());
        ObjectName receiver = nameOf(pair.receiver());
        patiently().until(() -> server.isRegistered(sender) && server.isRegistered(receiver));

        CompositeData publication = ((CompositeData[]) server.getAttribute(sender, "Publications"))[0];
        CompositeData subscriber = ((CompositeData[]) publication.get("subscribers"))[0];
        assertThat(subscriber.getAll(new String[] {"queued", "overflow", "away"}))
                .containsExactly(1L, "block", false);
        CompositeData subscription = ((CompositeData[]) server.getAttribute(receiver, "Subscriptions"))[0];
        assertThat((String[]) subscription.get("publishers"))
                .containsExactly((String) server.getAttribute(sender, "Name"));
        assertThat(((CompositeData) server.getAttribute(receiver, "Pulls")).get("nextWindowNanos"))
                .isNull();
        assertThat(server.getAttributes(sender, new String[] {"Id", "Nothing", "Connections"}))
                .hasSize(2);
        ViewMXBean view = JMX.newMXBeanProxy(server, sender, ViewMXBean.class);
        assertThat(view.getSendMemoryCap()).isEqualTo(3 << 20);
        assertThat(view.getPublications()).containsExactly(new Sent("s", 1));

        pair.sender().close();
        assertThat(List.of(sender, unwanted, gone)).noneMatch(server::isRegistered);
    }

    @Test
    void aManagerWorksWithoutTheManagementModule() {
        try (Child child = Child.java(Lingerer.class)
                .jvmOption("--limit-modules=java.base")
                .start()) {
            assertThat(child.awaitSuccess().out()).contains("\"sendMemoryCap\":1073741824");
            assertThat(child.err()).doesNotContain("Exception", "Error", "JMX");
        }
    }

    private static ObjectName nameOf(ConnectionManager manager) throws JMException {
        return new ObjectName(
                "io.tidegate:type=ConnectionManager,id=" + manager.statistics().id());
    }

    /** Stays open for longer than it takes to be registered. */
    static final class Lingerer {
        private Lingerer() {}

        public static void main(String[] args) {
            try (var manager = ConnectionManager.open()) {
                var late = new CompletableFuture<String>();
                manager.after(
                        Duration.ofMillis(1300),
                        () -> late.complete(manager.statistics().toJson()));
                System.out.println(late.join());
            }
        }
    }
}
