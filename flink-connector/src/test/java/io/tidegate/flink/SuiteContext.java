package io.tidegate.flink;

import java.io.IOException;
import java.net.URL;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.connector.testframe.external.ExternalContext;

/** What Flink's suites need of any outside system: a place, a type and data. It belongs to one test. */
abstract class SuiteContext implements ExternalContext, ResultTypeQueryable<String> {
    final Publishers publishers = new Publishers();

    static List<String> events(int split, long seed) {
        return IntStream.range(0, 100 + new Random(seed).nextInt(200))
                .mapToObj(i -> split + "-" + seed + "-" + i)
                .toList();
    }

    @Override
    public TypeInformation<String> getProducedType() {
        return TidegateTypes.of(String.class);
    }

    @Override
    public List<URL> getConnectorJarPaths() {
        return List.of();
    }

    @Override
    public void close() throws IOException {
        publishers.close();
    }
}
