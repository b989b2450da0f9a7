package io.tidegate.tests.rdma;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs this package's tests without Maven, which is too slow under emulation. It takes a pattern for their names. */
public final class InGuest implements TestExecutionListener {
    private long started;
    private int passed;
    private int failed;

    public static void main(String[] arguments) {
        PostDiscoveryFilter named =
                test -> FilterResult.includedIf(!(test.getSource().orElse(null) instanceof MethodSource method)
                        || method.getMethodName().matches(arguments[0]));
        var tally = new InGuest();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(
                                        selectClass(VerbsChecks.class),
                                        selectClass(LockedMemoryChecks.class),
                                        selectClass(CommandChecks.class))
                                .filters(named)
                                .build(),
                        tally);
        System.out.println(tally.passed + " passed, " + tally.failed + " failed");
        System.exit(tally.passed > 0 && tally.failed == 0 ? 0 : 1);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        started = System.nanoTime();
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (result.getStatus() != TestExecutionResult.Status.SUCCESSFUL) {
            failed++;
            System.out.println("FAILED " + test.getDisplayName());
            result.getThrowable().ifPresent(cause -> cause.printStackTrace(System.out));
        } else if (test.isTest()) {
            passed++;
            System.out.printf("ok %4d s  %s%n", (System.nanoTime() - started) / 1_000_000_000, test.getDisplayName());
        }
    }
}
