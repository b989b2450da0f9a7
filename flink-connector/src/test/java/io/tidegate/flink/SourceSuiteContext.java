package io.tidegate.flink;

import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.connector.testframe.external.ExternalSystemSplitDataWriter;
import org.apache.flink.connector.testframe.external.source.DataStreamSourceExternalContext;
import org.apache.flink.connector.testframe.external.source.TestingSourceSettings;

/** A publisher for each split, in one folder. The suite writes before its job runs, so one without a log retains. */
final class SourceSuiteContext extends SuiteContext implements DataStreamSourceExternalContext<String> {
    private final boolean logged;
    private int splits;

    SourceSuiteContext(boolean logged) {
        this.logged = logged;
    }

    @Override
    public Source<String, ?, ?> createSource(TestingSourceSettings settings) {
        var source = TidegateSource.builder(Publishers.STREAM, String.class).from(publishers.folder());
        return (settings.getBoundedness() == Boundedness.BOUNDED ? source.bounded() : source).build();
    }

    @Override
    public ExternalSystemSplitDataWriter<String> createSourceSplitDataWriter(TestingSourceSettings settings) {
        String name = "p" + splits++;
        Publishers.Run<String> run = publishers.start(name, String.class, logged ? publishers.log(name) : "retain=300");
        return new ExternalSystemSplitDataWriter<>() {
            @Override
            public void writeRecords(List<String> events) {
                run.submit(events);
                if (settings.getBoundedness() == Boundedness.BOUNDED) {
                    run.events().end();
                }
            }

            @Override
            public void close() {
                run.leave();
            }
        };
    }

    @Override
    public List<String> generateTestData(TestingSourceSettings settings, int split, long seed) {
        return events(split, seed);
    }
}
