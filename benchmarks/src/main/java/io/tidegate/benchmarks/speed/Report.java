package io.tidegate.benchmarks.speed;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The results of one run or more, and where they were measured. */
record Report(List<String> machines, List<Result> rows) {
    private static final ObjectMapper JSON =
            new ObjectMapper().enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

    Report {
        machines = List.copyOf(machines);
        rows = List.copyOf(rows);
    }

    /** Reads saved reports as one. A later file's row replaces an earlier one's with the same id. */
    static Report read(List<Path> files) throws IOException {
        Set<String> machines = new LinkedHashSet<>();
        Map<String, Result> rows = new LinkedHashMap<>();
        for (Path file : files) {
            try {
                Report report = JSON.readValue(file.toFile(), Report.class);
                if (report == null) {
                    throw new IOException(file + " holds no report");
                }
                machines.addAll(report.machines);
                report.rows.forEach(row -> rows.put(row.id(), row));
            } catch (JsonProcessingException e) {
                throw new IOException(file + " is not what --json writes: " + e.getOriginalMessage(), e);
            }
        }
        return new Report(List.copyOf(machines), List.copyOf(rows.values()));
    }

    String toJson() throws JsonProcessingException {
        return JSON.writerWithDefaultPrettyPrinter().writeValueAsString(this) + "\n";
    }

    long count(Result.Verdict verdict) {
        return rows.stream().filter(row -> row.verdict() == verdict).count();
    }
}
