package io.tidegate.cli.run;

import io.tidegate.cli.stones.StonesMain;
import io.tidegate.cli.workflow.Workflow.Member;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides when launches start again, and when and why a workflow is over. It is told the time, and starts nothing itself. The main
 * thread owns it.
 *
 * <p>A process that loses a peer may exit before the peer does. So a failure that names a running process waits a little for that one,
 * and the verdict is the first failure that names none of the others.
 */
final class Supervisor {
    private static final long SECOND = 1_000_000_000L;
    private static final long WAIT_FOR_CULPRIT = 8 * SECOND;
    private static final long FIRST_PAUSE = SECOND / 2;
    private static final long LONGEST_PAUSE = 8 * SECOND;

    private final Set<Slot> running = new HashSet<>();
    private final Map<Slot, Long> due = new LinkedHashMap<>();
    private final Map<Slot, Failure> failures = new LinkedHashMap<>();
    private long firstFailureAt;

    /** The ranks that start and restart together. It is compared by identity. */
    static final class Slot {
        final Member member;
        final int first;
        final int ranks;
        int restarts;

        @Nullable
        Failure lastFailure;

        Slot(Member member, int first, int ranks) {
            this.member = member;
            this.first = first;
            this.ranks = ranks;
        }
    }

    Supervisor(List<Slot> slots, long now) {
        slots.forEach(slot -> due.put(slot, now));
    }

    /** Returns those that are to start now, which count as running from here on. */
    List<Slot> takeDue(long now) {
        List<Slot> starting = due.entrySet().stream()
                .filter(slot -> failures.isEmpty() && slot.getValue() - now <= 0)
                .map(Map.Entry::getKey)
                .toList();
        starting.forEach(due::remove);
        running.addAll(starting);
        return starting;
    }

    void succeeded(Slot slot) {
        running.remove(slot);
    }

    /** Returns whether it will start again. */
    boolean failed(Slot slot, Failure failure, long now) {
        running.remove(slot);
        slot.lastFailure = failure;
        boolean hopeless = !slot.member.stones().isEmpty() && failure.status() == StonesMain.EVENTS_MISSING;
        if (failures.isEmpty() && slot.restarts < slot.member.restarts() && !hopeless) {
            due.put(slot, now + Math.min(LONGEST_PAUSE, FIRST_PAUSE << Math.min(slot.restarts++, 16)));
            return true;
        }
        giveUp(slot, now);
        return false;
    }

    /** Lets the last failure of a slot stand. */
    void giveUp(Slot slot, long now) {
        running.remove(slot);
        firstFailureAt = failures.isEmpty() ? now : firstFailureAt;
        failures.put(slot, Objects.requireNonNull(slot.lastFailure));
    }

    boolean isOver(long now) {
        if (failures.isEmpty()) {
            return Stream.concat(running.stream(), due.keySet().stream()).allMatch(slot -> slot.member.background());
        }
        return now - firstFailureAt >= WAIT_FOR_CULPRIT
                || failures.values().stream()
                        .anyMatch(failure -> !blamesAny(failure, running) && !blamesAny(failure, failures.keySet()))
                || failures.values().stream().noneMatch(failure -> blamesAny(failure, running));
    }

    /** Returns the failure that the others followed from, if there was one. */
    Optional<Failure> verdict() {
        return failures.values().stream().min(Comparator.comparing(failure -> blamesAny(failure, failures.keySet())));
    }

    private static boolean blamesAny(Failure failure, Set<Slot> slots) {
        return slots.stream().map(slot -> slot.member.name()).distinct().anyMatch(failure::blames);
    }
}
