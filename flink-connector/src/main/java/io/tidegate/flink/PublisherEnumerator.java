package io.tidegate.flink;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.StreamInfo;
import io.tidegate.TidegateException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds publishers for as long as the source runs, and deals their streams to the readers. It belongs to Flink's coordinator thread. */
final class PublisherEnumerator implements SplitEnumerator<PublisherSplit, EnumeratorState> {
    private static final Logger LOG = LoggerFactory.getLogger(TidegateSource.class);

    private final SplitEnumeratorContext<PublisherSplit> context;
    private final SourceSettings<?> settings;
    private final Predicate<String> wanted;
    private final ConnectionManager manager;
    private final StreamDirectory directory;
    private final String name;
    private final Map<String, String> found;
    private final Set<String> ended;
    /** The splits that wait for their readers, each with a number that chooses the reader. */
    private final Map<PublisherSplit, Integer> unassigned = new LinkedHashMap<>();
    /** The contacts that have had the stream. */
    private final Set<String> served;

    private final Set<Contact> asked = new HashSet<>();
    /** The contacts that have answered, or failed to, since this began. */
    private final Set<Contact> heard = new HashSet<>();
    /** Those of a new job's first round that have yet to answer. Only their earlier events are not owed to the job. */
    private final Set<Contact> present = new HashSet<>();

    private final boolean restored;
    private @Nullable Set<Contact> firstRound;
    private boolean firstRoundOver;
    private boolean complete;
    private volatile boolean closed;

    PublisherEnumerator(
            SplitEnumeratorContext<PublisherSplit> context,
            SourceSettings<?> settings,
            EnumeratorState state,
            boolean restored) {
        this.context = context;
        this.settings = settings;
        this.restored = restored;
        wanted = settings.streamNames();
        name = state.name();
        found = new LinkedHashMap<>(state.found());
        ended = new HashSet<>(state.ended());
        served = new HashSet<>(found.values());
        complete = state.complete() && settings.isBounded();
        state.unassigned().forEach(split -> unassigned.put(split, unassigned.size()));
        manager = settings.openManager();
        directory = new StreamDirectory(manager, settings.contacts());
    }

    @Override
    public void start() {
        context.metricGroup().setUnassignedSplitsGauge(() -> (long) unassigned.size());
        context.callAsync(
                directory::contacts,
                this::askAll,
                0,
                settings.discoveryInterval().toMillis());
    }

    private void askAll(Set<Contact> contacts, @Nullable Throwable failure) {
        if (complete || closed) {
            return;
        } else if (failure != null) {
            throw new TidegateException(
                    "cannot look for publishers of stream " + settings.stream() + ": " + failure, failure);
        }
        if (firstRound == null) {
            firstRound = contacts;
            contacts.stream()
                    .filter(contact ->
                            !restored && contact.file().map(Files::exists).orElse(true))
                    .forEach(present::add);
        }
        heard.retainAll(Stream.concat(contacts.stream(), firstRound.stream()).collect(Collectors.toSet()));
        contacts.stream().filter(asked::add).forEach(this::ask);
        review();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // what the coordinator's thread throws fails the job
    private void ask(Contact contact) {
        directory.ask(contact).whenComplete((streams, failure) -> {
            if (!closed) {
                context.runInCoordinatorThread(() -> answered(contact, streams, failure));
            }
        });
    }

    private void answered(Contact contact, @Nullable List<StreamInfo> streams, @Nullable Throwable failure) {
        if (complete || closed) {
            return;
        }
        asked.remove(contact);
        boolean first = heard.add(contact);
        boolean wasPresent = present.remove(contact);
        if (streams == null) {
            unanswered(contact, failure instanceof CompletionException ? failure.getCause() : failure, first);
        } else {
            streams.stream().filter(info -> wanted.test(info.name())).forEach(info -> add(contact, info, wasPresent));
            if (first && !served.contains(contact.toString())) {
                LOG.warn(
                        "waiting for stream {} at {}, which has {}",
                        settings.stream(),
                        contact,
                        streams.stream().map(StreamInfo::name).toList());
            }
        }
        review();
    }

    /** The loss of a publisher that has a split is its reader's to report. */
    private void unanswered(Contact contact, @Nullable Throwable cause, boolean first) {
        boolean required = directory.named().contains(contact) && !served.contains(contact.toString());
        if (required || !StreamDirectory.isAbsence(cause)) {
            throw new TidegateException(
                    "cannot ask " + contact + " for stream " + settings.stream() + ": " + cause, cause);
        } else if (first) {
            LOG.warn("{} does not answer, and is asked again: {}", contact, String.valueOf(cause));
        }
    }

    private void add(Contact contact, StreamInfo info, boolean wasPresent) {
        served.add(contact.toString());
        if (found.putIfAbsent(PublisherSplit.idOf(info.name(), info.origin()), contact.toString()) == null) {
            String subscriber = name + "-" + Long.toHexString(info.origin());
            String start = settings.start(info.hasLog());
            var split = new PublisherSplit(
                    info.name(),
                    info.origin(),
                    info.hasLog(),
                    contact.toString(),
                    subscriber,
                    start,
                    PublisherSplit.owedAfter(start, info),
                    // A later one is owed from its first event, and says how many of those are gone.
                    wasPresent ? PublisherSplit.UNREAD : 0,
                    0,
                    false);
            unassigned.put(split, found.size() - 1);
        }
    }

    private void review() {
        Set<Integer> readers = context.registeredReaders().keySet();
        for (PublisherSplit split : List.copyOf(unassigned.keySet())) {
            int reader = unassigned.getOrDefault(split, 0) % context.currentParallelism();
            if (readers.contains(reader)) {
                unassigned.remove(split);
                context.assignSplit(split, reader);
            }
        }
        if (!firstRoundOver && firstRound != null && heard.containsAll(firstRound)) {
            firstRoundOver = true;
            readers.forEach(reader -> context.sendEventToSourceReader(reader, new SourceEvents.FirstSplitsAssigned()));
        }
        if (!complete && isOver()) {
            complete = true;
            readers.forEach(context::signalNoMoreSplits);
        }
    }

    private boolean isOver() {
        return settings.isBounded()
                && firstRoundOver
                && found.size() >= settings.publishers()
                && ended.containsAll(found.keySet())
                && heard.containsAll(asked)
                && directory.named().stream().allMatch(contact -> served.contains(contact.toString()));
    }

    @Override
    public void addReader(int reader) {
        boolean wasComplete = complete;
        boolean wasOver = firstRoundOver;
        review();
        if (wasComplete) {
            context.signalNoMoreSplits(reader);
        } else if (wasOver && !complete) {
            context.sendEventToSourceReader(reader, new SourceEvents.FirstSplitsAssigned());
        }
    }

    @Override
    public void addSplitsBack(List<PublisherSplit> splits, int reader) {
        splits.forEach(split -> unassigned.put(split, reader));
    }

    @Override
    public void handleSourceEvent(int reader, SourceEvent event) {
        if (event instanceof SourceEvents.SplitEnded split) {
            ended.add(split.id());
            review();
        } else if (event instanceof SourceEvents.NeedsCheckpoints split) {
            throw new TidegateException("stream " + split.stream() + " at " + split.contact()
                    + " has no log, so its events are acknowledged at checkpoints, but checkpointing is off;"
                    + " enable it, or publish with log=DIR");
        }
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {
        // Readers do not ask: each split is dealt as it is found.
    }

    @Override
    public EnumeratorState snapshotState(long checkpoint) {
        return new EnumeratorState(
                name, new LinkedHashMap<>(found), Set.copyOf(ended), List.copyOf(unassigned.keySet()), complete);
    }

    @Override
    public void close() {
        closed = true;
        directory.close();
        manager.close();
    }
}
