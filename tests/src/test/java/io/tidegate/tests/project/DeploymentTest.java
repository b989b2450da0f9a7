package io.tidegate.tests.project;

import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Parcel;
import io.tidegate.tests.support.Remote;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import io.tidegate.tests.support.Shape;
import java.io.File;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How programs are packed, redeployed, started twice and killed. */
class DeploymentTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.FABRIC_LOCAL);

    @ParameterizedTest
    @ValueSource(strings = {"transport-socket", "transport-fabric"})
    void aMergedJarThatKeepsOneServiceFileOfEachNameHasEveryTransport(String winner) {
        Thread thread = Thread.currentThread();
        ClassLoader real = thread.getContextClassLoader();
        thread.setContextClassLoader(new ClassLoader(real) {
            @Override
            public Enumeration<URL> getResources(String name) throws IOException {
                List<URL> all = Collections.list(super.getResources(name));
                all.removeIf(
                        url -> name.endsWith(".Transport") && !url.toString().contains(winner));
                return Collections.enumeration(all);
            }
        });
        try {
            assertThat(rig.manager(AttrList.parse("fabric.library=absent")).transports())
                    .extracting(TransportStatus::name)
                    .containsOnlyOnce("fabric/local", "socket");
        } finally {
            thread.setContextClassLoader(real);
        }
    }

    @Test
    void nothingKeepsTheClassLoaderOnceItsManagersAreClosed() {
        try (Child host = Child.java(ApplicationServer.class)
                .jvmOption("-XX:SoftRefLRUPolicyMSPerMB=0")
                .start()) {
            host.awaitSuccess();
        }
    }

    @Test
    void aLiveListenersContactFileIsRefusedEvenWhileItIsStoppedAndADeadOnesIsReplaced() throws IOException {
        Path file = rig.file("contact");
        AttrList address = rig.address(rig.route).with("contact-file", file);
        Remote first = rig.remote("");
        first.listen(address);
        String written = Files.readString(file);
        first.process().signal("STOP");

        try (ConnectionManager second = ConnectionManager.open()) {
            assertThatThrownBy(() -> second.listen(address)).hasMessageContainingAll("contact", "still running");
        }
        assertThat(Files.readString(file)).isEqualTo(written);

        first.process().kill();
        rig.manager("").listen(address);
        assertThat(Files.readString(file)).isNotEqualTo(written);
    }

    @Test
    void aRefusalInAnotherClassLoaderLeavesTheClaimToAContactFile() {
        Path file = rig.file("contact");
        try (Child host = Child.java(DeployedTwice.class, file.toString()).start()) {
            host.awaitOut("refused");

            assertThatThrownBy(() -> rig.manager("").listen(AttrList.empty().with("contact-file", file)))
                    .hasMessageContaining("still running");
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aLockFileThatAnotherUserLeftIsReplacedOnlyOnceThatListenerIsDead() throws IOException {
        Path file = rig.file("contact");
        AttrList address = rig.address(rig.route).with("contact-file", file);
        Remote first = rig.remote("");
        first.listen(address);
        Files.setPosixFilePermissions(rig.file(".contact.lock"), PosixFilePermissions.fromString("r--r--r--"));
        Child.Builder second = Child.java(ListensOnce.class, file.toString());
        if (System.getProperty("user.name").equals("root")) {
            second.under("setpriv", "--bounding-set=-dac_override");
        }
        try (Child refused = second.start()) {
            refused.awaitErr("still running");
        }

        first.process().kill();
        try (Child accepted = second.start()) {
            accepted.awaitSuccess();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"the survivor", "a socket's survivor as it closes", "a new manager"})
    void aKilledPublishersSlabsAreRemovedBy(String whom) throws IOException {
        Path shared = Files.createDirectory(rig.file("shm"));
        Route route = whom.equals("the survivor") ? Route.FABRIC_LOCAL : Route.SOCKET_TCP;
        AttrList settings = route.settings("fabric.shm-dir=" + shared);
        ConnectionManager survivor = rig.manager(settings);
        survivor.subscribe("parcels", Parcel.class).onEvent(parcel -> {});
        Remote victim = rig.remote(settings).publish("parcels").connect(rig.listen(survivor), route);
        victim.submit(List.of(Shape.LARGE)).awaitHandled().finish();
        assertThat(shared).isDirectoryContaining("glob:**-slab-*");

        victim.process().kill();
        if (whom.endsWith("closes")) {
            survivor.close();
        } else if (whom.equals("a new manager")) {
            rig.manager(settings);
        }

        patiently().untilAsserted(() -> assertThat(shared).isEmptyDirectory());
    }

    private static URLClassLoader separateLoader() throws IOException {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        return new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    static final class ListensOnce {
        public static void main(String[] arguments) {
            try (var manager = ConnectionManager.open()) {
                manager.listen(AttrList.empty().with("contact-file", arguments[0]));
            }
        }
    }

    /** Listens with a contact file, tries that again in another class loader, and waits. */
    public static final class DeployedTwice {
        public static void main(String[] arguments) throws Exception {
            listen(arguments[0]);
            ClassLoader loader = separateLoader();
            Thread.currentThread().setContextClassLoader(loader);
            Method again = loader.loadClass(DeployedTwice.class.getName()).getMethod("listen", String.class);
            assertThatThrownBy(() -> again.invoke(null, arguments[0])).cause().hasMessageContaining("still running");
            System.out.println("refused");
            System.in.read();
        }

        public static void listen(String file) {
            ConnectionManager.open().listen(AttrList.empty().with("contact-file", file));
        }
    }

    /** Deploys the application in a class loader of its own, and waits for that to be collected. */
    static final class ApplicationServer {
        public static void main(String[] arguments) throws Exception {
            // Parts of the JDK keep their latest user.
            List<Reference<?>> loaders = List.of(deploy(), deploy());
            patiently().pollInterval(Duration.ofMillis(200)).until(() -> {
                System.gc();
                return loaders.get(0).refersTo(null);
            });
        }

        private static Reference<?> deploy() throws Exception {
            try (var loader = separateLoader()) {
                Class<?> main = loader.loadClass(Application.class.getName());
                var thread = new Thread((Runnable) main.getConstructor().newInstance());
                thread.setContextClassLoader(loader);
                thread.setUncaughtExceptionHandler((unused, failure) -> {
                    failure.printStackTrace();
                    System.exit(1);
                });
                thread.start();
                thread.join(Rig.PATIENCE.toMillis());
                return new WeakReference<>(loader);
            }
        }
    }

    public static final class Application implements Runnable {
        record Tick(byte[] data) {}

        @Override
        public void run() {
            try (var publisher = ConnectionManager.open();
                    var subscriber = ConnectionManager.open()) {
                var ticks = publisher.publish("ticks", Tick.class);
                Contact contact = publisher.listen();
                var subscription =
                        subscriber.subscribe("ticks", Tick.class).from(contact).onEvent(tick -> {});
                ticks.submit(new Tick(new byte[500_000]));
                ticks.end();
                subscription.awaitEnd(Duration.ofMinutes(1));
            }
        }
    }
}
