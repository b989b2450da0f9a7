package io.tidegate.flink;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.testframe.environment.MiniClusterTestEnvironment;
import org.apache.flink.runtime.minicluster.RpcServiceSharing;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;

/** Flink's test cluster, on loopback alone. */
class LoopbackCluster extends MiniClusterTestEnvironment {
    static final String LOOPBACK = "127.0.0.1";

    LoopbackCluster() {
        super(new MiniClusterResourceConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(settings()))
                .setNumberTaskManagers(1)
                .setNumberSlotsPerTaskManager(6)
                // With dedicated services, that of the metrics listens on every interface, whatever is set.
                .setRpcServiceSharing(RpcServiceSharing.SHARED)
                .build());
    }

    static Map<String, String> settings() {
        Map<String, String> settings = new TreeMap<>(Map.of("metrics.fetcher.update-interval", "200ms"));
        Stream.of(
                        "jobmanager.rpc.address",
                        "jobmanager.bind-host",
                        "taskmanager.host",
                        "taskmanager.bind-host",
                        "rest.address",
                        "rest.bind-address")
                .forEach(option -> settings.put(option, LOOPBACK));
        return settings;
    }
}
