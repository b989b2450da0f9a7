package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A JVM that is exiting can make no shared files, which is no reason for a dialler to give up on its successor. */
class ExitingListenerTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.FABRIC_LOCAL);

    @Test
    void aDialGoesOnUntilItsDeadline() {
        try (Child listener = Child.java(SlowToExit.class).start()) {
            Contact contact = Contact.parse(listener.awaitOut("tidegate:"));
            listener.signal("TERM").awaitOut("exiting");

            assertThatThrownBy(() -> rig.manager("connect-timeout=2s").connect(contact))
                    .isInstanceOf(DeadlineException.class);
        }
    }

    static final class SlowToExit {
        public static void main(String[] arguments) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                System.out.println("exiting");
                LockSupport.parkNanos(PATIENCE.toNanos());
            }));
            ConnectionManager cm = ConnectionManager.open(AttrList.parse("transport=fabric, fabric.provider=local"));
            System.out.println(cm.listen());
            LockSupport.parkNanos(PATIENCE.toNanos());
        }
    }
}
