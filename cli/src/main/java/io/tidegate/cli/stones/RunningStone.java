package io.tidegate.cli.stones;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.FormatException;
import io.tidegate.Notice;
import io.tidegate.Publication;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.TidegateException;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Subscribers;
import io.tidegate.stone.Entry;
import io.tidegate.stone.Graph;
import io.tidegate.stone.Output;
import io.tidegate.stone.Pipe;
import io.tidegate.stone.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/** One stone of a workflow's file, as a graph of its own. After it is made, one thread runs it. */
final class RunningStone {
    private static final io.tidegate.cli.base.Output STANDARD_OUTPUT = io.tidegate.cli.base.Output.standard();

    private static final long LOOK_MILLIS = 200;

    private final StonePlan plan;
    private final ConnectionManager manager;
    private final @Nullable StoneClass userClass;
    private final @Nullable Object instance;
    private final @Nullable Publication<Object> publication;
    private volatile boolean matched;
    private volatile @Nullable Notice filterFailure;

    /** Publishes its stream, so that the manager may listen. */
    @SuppressWarnings("unchecked") // events of that type alone come here
    RunningStone(StonePlan plan, ConnectionManager manager) {
        this.plan = plan;
        this.manager = manager;
        userClass = plan.type().isEmpty() ? null : StoneClass.load(plan.type(), ClassLoader.getSystemClassLoader());
        instance = userClass == null ? null : userClass.create(plan.settings());
        publication = plan.output().isEmpty()
                ? null
                : manager.publish(
                        plan.output(),
                        (Class<Object>) (userClass == null ? DynamicEvent.class : userClass.outputType()),
                        plan.publication());
    }

    /** Hears of what happens in its manager. Any thread may call it. */
    void note(Notice notice) {
        if (notice.kind() == Notice.Kind.FILTER_FAILED
                && plan.inputs().stream().anyMatch(input -> notice.stream().equals(Optional.of(input.stream())))) {
            filterFailure = notice;
        }
    }

    /** Waits for its subscribers, and then passes events on until its streams have ended. */
    void run() {
        // A failure leaves the graph open: closing it would wait for subscribers, and so delay the news.
        var graph = new Graph();
        Pipe<Object, Object> merged = graph.filter(plan.name(), event -> {
            if (!matched) {
                matched = true;
            }
            return true;
        });

        Optional<Output<Object>> result = userClass == null || instance == null
                ? Optional.of(select(graph, merged))
                : userClass.wire(instance, graph, merged);
        result.ifPresent(output -> output.to(
                publication == null
                        ? graph.terminal("print", RunningStone::print)
                        : graph.bridge(plan.output(), publication)));
        if (publication != null) {
            publication.awaitSubscribers(plan.subscribers(), Subscribers.patience());
        }
        // This keeps the stream open while sources are added, and ends it if none is left to add.
        Entry<Object> nothing = graph.entry("no events");
        nothing.to(merged);
        graph.start();
        for (StonePlan.Input input : plan.inputs()) {
            if (plan.resumed()) {
                input.contacts().forEach(contact -> rejoin(graph, input.stream(), contact, merged));
            } else {
                graph.source(input.stream(), subscription(input.stream(), input.contacts()))
                        .to(merged);
            }
        }
        graph.start();
        nothing.end();
        graph.awaitEnd();
        graph.close();
    }

    /** Closes the user's stone, and throws if the filter has the marks of a misspelt field. Closing the manager comes first, for its last notices. */
    void finish() throws Exception {
        if (instance instanceof AutoCloseable closeable) {
            closeable.close();
        }
        if (filterFailure != null && !matched && !plan.where().isEmpty()) {
            throw new FormatException("no event passed the 'where' of " + plan.name()
                    + "; if some may lack a field, test it with has(): " + filterFailure);
        }
    }

    /** Publishers do not wait for a rank that restarts: the others of its group may finish their work while it dials. */
    private void rejoin(Graph graph, String stream, String contact, Pipe<Object, Object> next) {
        Source<Object> source =
                graph.source(stream + " of " + Path.of(contact).getFileName(), subscription(stream, List.of(contact)));
        source.to(next);
        var start = new FutureTask<>(graph::start, true);
        var dialler = new Thread(start, "tidegate-rejoin");
        dialler.start();
        try {
            for (boolean finished = false; dialler.isAlive(); dialler.join(LOOK_MILLIS)) {
                if (finished) {
                    dialler.interrupt();
                }
                finished = Files.exists(StonePlan.finishedMark(contact));
            }
            start.get();
        } catch (ExecutionException | InterruptedException e) {
            if (!Files.exists(StonePlan.finishedMark(contact))) {
                throw new TidegateException(
                        String.valueOf(
                                Objects.requireNonNullElse(e.getCause(), e).getMessage()),
                        e);
            }
            source.remove(Units.FOREVER);
        }
    }

    @SuppressWarnings("unchecked") // the next stone takes that type
    private SubscriptionBuilder<Object> subscription(String stream, List<String> contacts) {
        SubscriptionBuilder<Object> builder = manager.subscribe(
                stream,
                (Class<Object>) (userClass == null ? DynamicEvent.class : userClass.inputType()),
                plan.subscription());
        contacts.forEach(file -> builder.from(Contact.of(Path.of(file))));
        if (!plan.where().isEmpty()) {
            builder.where(plan.where());
        }
        return plan.group().isEmpty() ? builder : builder.group(plan.group());
    }

    private Output<Object> select(Graph graph, Output<Object> input) {
        if (plan.select().isEmpty()) {
            return input;
        }
        var selection = new FieldSelection(plan.select());
        return input.to(graph.<Object, Object>transform("select", event -> selection.apply((DynamicEvent) event)));
    }

    /** It flushes each event, which counts as handled once this returns. */
    private static void print(Object event) throws IOException {
        synchronized (STANDARD_OUTPUT) {
            ((DynamicEvent) event).writeJson(STANDARD_OUTPUT);
            STANDARD_OUTPUT.write('\n');
            STANDARD_OUTPUT.flush();
        }
    }
}
