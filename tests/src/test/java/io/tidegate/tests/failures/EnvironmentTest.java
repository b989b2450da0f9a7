package io.tidegate.tests.failures;

import static io.tidegate.tests.support.Rig.patiently;
import static io.tidegate.tests.support.Shape.KIB;
import static io.tidegate.tests.support.Shape.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.testing.LibfabricCondition;
import io.tidegate.fabric.testing.NeedsLibfabric;
import io.tidegate.tests.support.Child;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Processes that are short of shared memory, of privileges, of locked memory or of a temporary folder. */
@Tag("long")
@Timeout(180)
class EnvironmentTest {
    private static final int EPERM = 1;
    private static final int EFAULT = 14;

    /** For the routes that keep files in {@code /dev/shm}. */
    abstract static class SharedMemoryChecks {
        @RegisterExtension
        final Rig rig;

        /** The least size of the folder, in MiB. */
        private final int room;

        SharedMemoryChecks(Route route, int room) {
            rig = new Rig(route);
            this.room = room;
        }

        @Test
        void aFullFolderGivesAReportedFallbackOrAnErrorWithThePathAndTheBytes(TestInfo test) {
            AttrList required = rig.route.settings("");
            try (var folder = new SmallFolder(room, test)) {
                folder.fill();
                try (var receiver = new Tenant(AttrList.empty(), folder::enter);
                        var strict = new Tenant(required, folder::enter);
                        var lenient =
                                new Tenant(required.merge(AttrList.parse("transport=fabric|socket")), folder::enter)) {
                    receiver.ask("subscribe", "loads", "");
                    String contact = receiver.listen(rig);
                    String reason = "/dev/shm has 0 bytes free, and \\d{7,} are needed";

                    assertThat(strict.refusal("publish", "loads", contact)).containsPattern(reason);
                    assertThat(lenient.ask("publish", "loads", contact)).isEqualTo("socket");
                    assertThat(lenient.ask("rejected")).containsPattern(reason);
                    lenient.deliver(receiver, 8 * MIB);
                    assertThat(folder.run("ls /dev/shm")).isEqualTo("filler\n");
                }
            }
        }

        @Test
        void aFolderThatFillsUpLaterHarmsNoConnection(TestInfo test) {
            try (var folder = new SmallFolder(room, test);
                    var sender = new Tenant(rig.route.settings(""), folder::enter);
                    var receiver = new Tenant(rig.route.settings(""), folder::enter)) {
                sender.feed(receiver, rig);
                folder.fill();

                // These go round the rings, and so touch every page.
                long accepted = sender.count("offer", 5000, 2 * KIB, 0);
                sender.deliver(receiver, 32 * MIB);

                assertThat(receiver.count("handled")).isEqualTo(accepted + 1).isGreaterThan(1000);
                assertThat(sender.process.err()).contains("other memory is used", "/dev/shm has 0 bytes free");
            }
        }

        @Test
        void unprivilegedSiblingsMoveAGibibyteThoughTheyMayNotReadEachOther(TestInfo test) {
            // The folder is too small for the block, which must therefore come from private memory.
            try (var folder = new SmallFolder(room, test);
                    var sender = unprivileged(folder);
                    var receiver = unprivileged(folder)) {
                forbidReads(sender, receiver);
                forbidReads(receiver, sender);
                sender.feed(receiver, rig);

                sender.deliver(receiver, MIB);
                sender.deliver(receiver, 1024 * MIB);
            }
        }

        Tenant unprivileged(SmallFolder folder) {
            return new Tenant(
                    rig.route.settings("peer-timeout=60s"),
                    jvm -> folder.enter(jvm.under("setpriv", "--bounding-set=-all", "--inh-caps=-all")));
        }

        static void forbidReads(Tenant owner, Tenant reader) {
            assertThat(owner.count("forbidReads")).isZero();
            assertThat(reader.count("tryRead", owner.process.pid())).isEqualTo(-EPERM);
        }
    }

    @Nested
    class Local extends SharedMemoryChecks {
        Local() {
            super(Route.FABRIC_LOCAL, 64);
        }

        @Test
        void blocksOfAnySizeMoveIn64MebibytesAndLeaveRoomForANewPeer(TestInfo test) {
            try (var folder = new SmallFolder(64, test);
                    var sender = unprivileged(folder);
                    var receiver = unprivileged(folder);
                    var latecomer = unprivileged(folder)) {
                sender.feed(receiver, rig);
                for (int mebibytes : new int[] {1, 8, 12, 16, 20, 24, 100}) {
                    sender.deliver(receiver, (long) mebibytes * MIB);
                }
                assertThat(latecomer.ask("publish", "loads", receiver.listen(rig)))
                        .isEqualTo(rig.route.transport);
                latecomer.deliver(receiver, 24 * MIB);

                // Where the system allowed such reads so far, they now fail in the middle of a connection.
                assertThat(receiver.count("tryRead", sender.process.pid())).isIn((long) -EFAULT, (long) -EPERM);
                forbidReads(sender, receiver);
                sender.deliver(receiver, 100 * MIB);
            }
        }

        /** {@code ChildJvmTest} does the same for libfabric's providers. */
        @Test
        void nullChecksAreHarmlessNewPeersConnectAndSigtermRunsHooks() {
            try (var receiver = new Tenant(rig.route.settings(""), jvm -> jvm.jvmOption("-XX:TieredStopAtLevel=4"));
                    var first = new Tenant(rig.route.settings(""));
                    var second = new Tenant(rig.route.settings(""))) {
                assertThat(receiver.ask("loadNative")).isEmpty();
                first.feed(receiver, rig);
                first.deliver(receiver, MIB);

                assertThat(receiver.count("nullChecks", 20)).isEqualTo(20);

                assertThat(second.ask("publish", "loads", receiver.listen(rig))).isEqualTo(rig.route.transport);
                second.deliver(receiver, MIB);
                assertThat(receiver.process.signal("TERM").awaitExit()).isEqualTo(128 + 15);
                assertThat(receiver.process.out()).contains("the hook ran");
            }
        }
    }

    @Nested
    @NeedsLibfabric
    class FabricShm extends SharedMemoryChecks {
        FabricShm() {
            super(Route.FABRIC_SHM, 64 + 16 * Runtime.getRuntime().availableProcessors());
        }

        @Test
        @NeedsLibfabric(headers = true)
        void aBodyThatCannotBeRegisteredStillArrives() throws IOException {
            assertUnregisteredBodyArrives(rig);
        }
    }

    @Nested
    @NeedsLibfabric
    class FabricTcp {
        @RegisterExtension
        final Rig rig = new Rig(Route.FABRIC_TCP);

        @Test
        @NeedsLibfabric(headers = true)
        void aBodyThatCannotBeRegisteredStillArrives() throws IOException {
            assertUnregisteredBodyArrives(rig);
        }
    }

    @Nested
    class Socket {
        @RegisterExtension
        final Rig rig = new Rig(Route.SOCKET_TCP);

        @Test
        void withNoWritableFolderSocketsWorkAndLibfabricSaysWhyItDoesNot(TestInfo test) {
            try (var folder = new SmallFolder(1, test)) {
                folder.run("mount -o remount,ro /dev/shm && mount --rbind /var/tmp /var/tmp"
                        + " && mount -o remount,bind,ro /var/tmp");
                // The native stub is also tried in the working folder.
                UnaryOperator<Child.Builder> confined = jvm ->
                        folder.enter(jvm.jvmOption("-Djava.io.tmpdir=/dev/shm").under("env", "--chdir=/dev/shm"));
                try (var receiver = new Tenant(AttrList.empty(), confined);
                        var strict = new Tenant(Route.FABRIC_TCP.settings(""), confined);
                        var lenient = new Tenant(AttrList.parse("fabric.provider=local|tcp"), confined)) {
                    lenient.feed(receiver, rig);
                    lenient.deliver(receiver, 8 * MIB);

                    String[] reason = {"native stub did not load", "writable folder", "-Djffi.extract.dir"};
                    assertThat(lenient.ask("rejected")).contains(reason).contains("/dev/shm is not a writable folder");
                    assertThat(strict.refusal("publish", "loads", receiver.listen(rig)))
                            .contains(reason);
                }
            }
        }
    }

    /** Software providers pin nothing, so a wrapper makes them heed the limit. */
    private static void assertUnregisteredBodyArrives(Rig rig) throws IOException {
        Path source = rig.file("pinning.c");
        try (var text = EnvironmentTest.class.getResourceAsStream("pinning.c")) {
            Files.copy(text, source);
        }
        String wrapper = rig.file("pinning.so").toString();
        String real = LibfabricCondition.library();
        List<String> compile = LibfabricCondition.compiler();
        compile.addAll(List.of("-shared", "-fPIC", "-o", wrapper, source.toString(), "-Wl,--no-as-needed", "-ldl"));
        compile.addAll(
                real.contains("/") ? List.of(real, "-Wl,-rpath," + Path.of(real).getParent()) : List.of("-l:" + real));
        try (Child compiler = Child.command(compile.toArray(String[]::new)).start()) {
            compiler.awaitSuccess();
        }
        int limit = 64 * KIB;
        try (var sender = new Tenant(
                        rig.route.settings("").with("fabric.library", wrapper),
                        jvm -> jvm.under("prlimit", "--memlock=" + limit));
                var receiver = new Tenant(rig.route.settings(""))) {
            sender.feed(receiver, rig);

            sender.deliver(receiver, 8 * MIB);

            assertThat(sender.process.err()).contains("cannot register 8 MiB", "Cannot allocate memory");
            patiently().until(() -> sender.count("sendMemory") == 0 && receiver.count("receiveMemory") == 0);
        }
    }
}
