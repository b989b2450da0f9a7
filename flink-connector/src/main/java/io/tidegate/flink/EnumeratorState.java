package io.tidegate.flink;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a checkpoint holds of the enumerator.
 *
 * @param name what the names of the source's places begin with
 * @param found the contact of every split that was ever made, by its id, oldest first
 * @param ended the ids of those that have come to an end
 * @param unassigned those that no reader has
 * @param complete whether a bounded source has stopped looking for more
 */
record EnumeratorState(
        String name, Map<String, String> found, Set<String> ended, List<PublisherSplit> unassigned, boolean complete) {}
