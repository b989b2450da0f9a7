package io.tidegate;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What one manager was doing at one moment. Counts run from the start of whatever they belong to, and sizes are in
 * bytes. Immutable, as are its parts. Only Tidegate implements these interfaces, and it may add methods to them.
 *
 * @see ConnectionManager#statistics()
 */
public interface Statistics {
    /** {@return the manager's name for people, as its peers see it in {@link Peer#name()}} */
    String name();

    /** {@return the identity of the manager's run, as its peers see it in {@link Peer#id()}} */
    String id();

    /** {@return when this was taken, by the manager's wall clock} */
    Instant takenAt();

    /** {@return how long the manager had been open; it never steps, so take rates over its differences} */
    Duration uptime();

    /** {@return the part of {@code memory.send} that is in use} */
    long sendMemoryUsed();

    /** {@return the setting {@code memory.send}} */
    long sendMemoryCap();

    /** {@return the part of {@code memory.receive} that is in use} */
    long receiveMemoryUsed();

    /** {@return the setting {@code memory.receive}} */
    long receiveMemoryCap();

    /** {@return the memory of blocks that have been read from logs, which may take as much again as {@code memory.send}} */
    long replayMemoryUsed();

    /** {@return whether the program has stopped pulls from this manager, with {@link ConnectionManager#holdPulls}} */
    boolean holdingPulls();

    /** {@return the open connections, oldest first} */
    List<OfConnection> connections();

    /** {@return the publications that are not closed, by stream} */
    List<OfPublication> publications();

    /** {@return the subscriptions that are not closed, by stream} */
    List<OfSubscription> subscriptions();

    /** {@return this manager's pulls from its publishers} */
    OfPulls pulls();

    /** {@return all of this as one JSON object on one line} */
    String toJson();

    /** One connection. */
    interface OfConnection {
        /** {@return the peer's {@linkplain Peer#name() name}} */
        String name();

        /** {@return the peer's {@linkplain Peer#id() identity}} */
        String id();

        /** {@return the peer's {@linkplain Peer#address() address}} */
        String address();

        /** {@return the {@linkplain Connection#transport() transport} that carries the events} */
        String transport();
    }

    /** One publication. */
    interface OfPublication {
        /** {@return the stream's name} */
        String stream();

        /** {@return the events submitted; with a log, by all its publications} */
        long submitted();

        /** {@return whether the stream has been ended} */
        boolean ended();

        /** {@return the folder of its log, or nothing if it has none} */
        String log();

        /** {@return the sequence of the last event that is synced to that} */
        long stored();

        /** {@return whether submitters must wait for the disk} */
        boolean waitingForLog();

        /** {@return an account for each subscriber or group, also for one that is away and waited for} */
        List<SubscriberStatistics> subscribers();
    }

    /** One subscription. Its counts include those of publishers that have gone. */
    interface OfSubscription {
        /** {@return the stream's name, or the pattern} */
        String stream();

        /** {@return its {@code subscriber} name, or {@code group NAME}, or nothing} */
        String subscriber();

        /** {@return the events that have arrived, or have been announced for a pull} */
        long received();

        /** {@return those that the program has handled} */
        long handled();

        /** {@return those that could not be read or pulled, or whose handler threw at every attempt} */
        long failed();

        /** {@return the events that the program has been told it missed, through {@link EventInfo#missed()}} */
        long missed();

        /** {@return the events that are received and not yet handled, with the one in hand and those that are deferred} */
        long queued();

        /**
         * {@return the events on which its {@code where} was true or false, as far as its publishers have told} They
         * tell before a stream's end, and each time that their count of {@link #unevaluated()} events doubles.
         */
        long evaluated();

        /** {@return the events left out because its {@code where} could not be evaluated on them, told likewise} */
        long unevaluated();

        /** {@return how long its handler, or the caller of {@code next}, has had events in hand since statistics were first taken} */
        Duration handlerTime();

        /** {@return the {@linkplain Peer#name() names} of the publishers that it has a channel from} */
        List<String> publishers();
    }

    /** A manager's pulls. */
    interface OfPulls {
        /** {@return the {@code pull.*} settings in force, as attribute text, which is empty if there are none} */
        String schedule();

        /** {@return the time until a window is open, which is zero inside one; or nothing if there are no windows} */
        Optional<Duration> nextWindow();

        /** {@return a sentence with the rates and the backlog, while the schedule is too narrow for what comes in} */
        Optional<String> shortfall();

        /** {@return the events that are announced and have not wholly arrived} */
        long waiting();

        /** {@return the size of those events} */
        long backlogBytes();

        /** {@return the chunks that are being read now} */
        long chunksInFlight();

        /** {@return how many publishers have stopped these pulls, with {@link ConnectionManager#holdPulls}} */
        long holdingPublishers();

        /** {@return the events that have been pulled whole} */
        long pulledEvents();

        /** {@return the size of those events} */
        long pulledBytes();

        /** {@return the pulls that failed or were given up} */
        long failures();

        /** {@return how long windows have been open, which is all the time if there are none} */
        Duration windowTime();

        /** {@return how long at least one chunk has been in flight} Over {@link #windowTime()}, it is the use of the windows. */
        Duration pullTime();
    }
}
