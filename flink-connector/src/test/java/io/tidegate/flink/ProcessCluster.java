package io.tidegate.flink;

import static io.tidegate.flink.Publishers.PATIENCE;
import static io.tidegate.flink.Publishers.patiently;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A JobManager and TaskManagers, each a process on loopback. Their class path lacks Tidegate, which comes with the job. It
 * belongs to the test's thread.
 */
final class ProcessCluster implements AutoCloseable {
    private static final String SETTINGS = """
            heartbeat.interval: 1s
            taskmanager.numberOfTaskSlots: 2
            taskmanager.cpu.cores: 1
            taskmanager.memory.framework.heap.size: 128m
            taskmanager.memory.framework.off-heap.size: 128m
            taskmanager.memory.task.heap.size: 128m
            taskmanager.memory.task.off-heap.size: 128m
            taskmanager.memory.network.min: 32m
            taskmanager.memory.network.max: 32m
            taskmanager.memory.managed.size: 16m
            taskmanager.memory.jvm-metaspace.size: 256m
            taskmanager.memory.jvm-overhead.min: 192m
            taskmanager.memory.jvm-overhead.max: 192m
            taskmanager.load-balance.mode: SLOTS
            """;

    final List<Process> taskManagers = new ArrayList<>();

    private final List<Process> processes = new ArrayList<>();
    private final HttpClient http =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private final Map<Boolean, List<String>> classPathByOurs;
    private final Path folder;
    private int restPort;

    ProcessCluster(Path folder) {
        this.folder = folder;
        classPathByOurs = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .collect(Collectors.partitioningBy(entry ->
                        entry.startsWith(System.getProperty("tidegate.root")) || entry.contains("/io/tidegate/")));
    }

    void start(int count) throws IOException {
        Map<String, String> settings = LoopbackCluster.settings();
        InetAddress loopback = InetAddress.getByName(LoopbackCluster.LOOPBACK);
        try (var rest = new ServerSocket(0, 1, loopback);
                var rpc = new ServerSocket(0, 1, loopback)) {
            restPort = rest.getLocalPort();
            settings.put("rest.port", Integer.toString(restPort));
            settings.put("jobmanager.rpc.port", Integer.toString(rpc.getLocalPort()));
        }
        var text = new StringBuilder(SETTINGS);
        settings.forEach((option, value) -> text.append(option + ": " + value + "\n"));
        Files.writeString(folder.resolve("config.yaml"), text);
        launch("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint");
        patiently()
                .pollInterval(Duration.ofMillis(200))
                .ignoreExceptions()
                .until(() -> get("/overview").contains("slots-total"));
        for (int i = 0; i < count; i++) {
            taskManagers.add(launch("org.apache.flink.runtime.taskexecutor.TaskManagerRunner"));
        }
        patiently()
                .pollInterval(Duration.ofMillis(200))
                .until(() -> get("/overview").contains("\"slots-total\":" + 2 * count));
    }

    private Process launch(String main) throws IOException {
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx512m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        String.join(File.pathSeparator, classPathByOurs.get(false)),
                        main,
                        "--configDir",
                        folder.toString())
                .redirectErrorStream(true)
                .redirectOutput(Path.of("target", "flink-process-" + processes.size() + ".log")
                        .toFile())
                .start();
        processes.add(process);
        return process;
    }

    StreamExecutionEnvironment environment(Configuration settings) {
        settings.set(
                PipelineOptions.CLASSPATHS,
                classPathByOurs.get(true).stream()
                        .map(entry -> Path.of(entry).toUri().toString())
                        .toList());
        settings.setString("execution.target", "remote");
        settings.setString("rest.address", LoopbackCluster.LOOPBACK);
        settings.setString("rest.port", Integer.toString(restPort));
        return new StreamExecutionEnvironment(settings);
    }

    String get(String path) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(), path);
    }

    void post(String path) throws IOException, InterruptedException {
        send(HttpRequest.newBuilder().POST(HttpRequest.BodyPublishers.ofString("{}")), path);
    }

    private String send(HttpRequest.Builder request, String path) throws IOException, InterruptedException {
        URI address = URI.create("http://" + LoopbackCluster.LOOPBACK + ":" + restPort + path);
        return http.send(request.uri(address).timeout(PATIENCE).build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }

    @Override
    public void close() {
        processes.forEach(Process::destroyForcibly);
        patiently().until(() -> processes.stream().noneMatch(Process::isAlive));
    }
}
