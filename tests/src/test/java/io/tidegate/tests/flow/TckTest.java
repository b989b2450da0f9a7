package io.tidegate.tests.flow;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;

class TckTest {
    @ParameterizedTest
    @ValueSource(classes = {Tck.Publishing.class, Tck.SubscribingBlackbox.class, Tck.SubscribingWhitebox.class})
    void everyRuleThatTheTckCanCheckHolds(Class<?> suite) {
        var results = new TestListenerAdapter();
        var runner = new TestNG(false);
        runner.setTestClasses(new Class<?>[] {suite});
        runner.addListener(results);
        runner.setVerbose(0);
        try (var managers = new Tck()) {
            Tck.run = managers;
            runner.run();
        }
        assertThat(results.getConfigurationFailures()).isEmpty();
        assertThat(results.getFailedTests().stream().map(TckTest::describe)).isEmpty();
        assertThat(results.getSkippedTests().stream().map(TckTest::describe))
                .allMatch(skipped -> skipped.startsWith("untested_"));
        assertThat(results.getPassedTests()).hasSizeGreaterThan(10);
    }

    private static String describe(ITestResult result) {
        return result.getName() + ": " + result.getThrowable();
    }
}
