package io.tidegate.flink;

import org.apache.flink.connector.testframe.environment.TestEnvironmentSettings;
import org.apache.flink.connector.testframe.external.ExternalContextFactory;
import org.apache.flink.connector.testframe.junit.annotations.TestContext;
import org.apache.flink.connector.testframe.junit.annotations.TestEnv;
import org.apache.flink.connector.testframe.junit.annotations.TestSemantics;
import org.apache.flink.connector.testframe.testsuites.SourceTestSuiteBase;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;

@Tag("long")
class UnloggedSourceSuiteTest extends SourceTestSuiteBase<String> {
    /** Some of the suite's jobs do not ask for checkpoints, without which the source refuses a stream that has no log. */
    @TestEnv
    final LoopbackCluster cluster = new LoopbackCluster() {
        @Override
        public StreamExecutionEnvironment createExecutionEnvironment(TestEnvironmentSettings settings) {
            return super.createExecutionEnvironment(settings).enableCheckpointing(100);
        }
    };

    @TestSemantics
    final CheckpointingMode[] semantics = {CheckpointingMode.AT_LEAST_ONCE};

    @TestContext
    final ExternalContextFactory<SourceSuiteContext> context = test -> new SourceSuiteContext(false);
}
