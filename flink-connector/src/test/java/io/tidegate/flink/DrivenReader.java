package io.tidegate.flink;

import static io.tidegate.flink.Publishers.patiently;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.TidegateException;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.testutils.source.reader.TestingReaderContext;
import org.apache.flink.connector.testutils.source.reader.TestingReaderOutput;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.runtime.metrics.groups.InternalSourceReaderMetricGroup;
import org.apache.flink.runtime.metrics.util.InterceptingOperatorMetricGroup;

/** A source's reader, with the test's thread in the place of Flink's task. */
final class DrivenReader<T> implements AutoCloseable {
    final SourceReader<T, PublisherSplit> reader;
    final InterceptingOperatorMetricGroup metrics = new InterceptingOperatorMetricGroup();
    final SourceReaderMetricGroup group = InternalSourceReaderMetricGroup.wrap(metrics);
    final TestingReaderContext context = new TestingReaderContext(new Configuration(), group);

    boolean idle;

    private final TestingReaderOutput<T> output = new TestingReaderOutput<>() {
        @Override
        public void markIdle() {
            idle = true;
        }

        @Override
        public void markActive() {
            idle = false;
        }
    };

    DrivenReader(TidegateSource.Builder<T> source, List<PublisherSplit> splits) {
        reader = source.build().createReader(context);
        reader.addSplits(splits);
        reader.start();
    }

    /** Takes all that is ready. */
    InputStatus poll() throws Exception {
        InputStatus status = InputStatus.MORE_AVAILABLE;
        while (status == InputStatus.MORE_AVAILABLE) {
            status = reader.pollNext(output);
        }
        return status;
    }

    void pollUntil(BooleanSupplier condition) {
        patiently().until(() -> poll() != null && condition.getAsBoolean());
    }

    List<T> emitted() {
        return output.getEmittedRecords();
    }

    List<T> await(int count) {
        pollUntil(() -> emitted().size() >= count);
        return emitted();
    }

    /** Waits until the enumerator has been told of a split's end. */
    void awaitSplitEnd() {
        pollUntil(() -> !context.getSentEvents().isEmpty());
    }

    List<T> awaitEndOfInput() {
        reader.notifyNoMoreSplits();
        patiently().until(() -> poll() == InputStatus.END_OF_INPUT);
        return emitted();
    }

    void assertFails(String... words) {
        assertThatThrownBy(() -> pollUntil(() -> false))
                .isInstanceOf(TidegateException.class)
                .hasMessageContainingAll(words);
    }

    List<PublisherSplit> checkpoint(long id) throws Exception {
        List<PublisherSplit> state = reader.snapshotState(id);
        reader.notifyCheckpointComplete(id);
        return state;
    }

    @Override
    public void close() throws Exception {
        reader.close();
    }
}
