package io.tidegate.cli.stones;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.Notice;
import io.tidegate.Publication;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.cli.base.InputException;
import io.tidegate.stone.Entry;
import io.tidegate.stone.Graph;
import io.tidegate.stone.Output;
import io.tidegate.stone.Pipe;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One stone of a workflow's file, as a graph of its own. After it is made, one thread runs it. */
final class RunningStone {
    private static final io.tidegate.cli.base.Output STANDARD_OUTPUT = io.tidegate.cli.base.Output.standard();

    private final StonePlan plan;
    private final ConnectionManager manager;
    private final @Nullable StoneClass userClass;
    private final @Nullable Publication<Object> publication;
    private volatile boolean matched;
    private volatile @Nullable Notice filterFailure;

    /** Publishes its stream, so that the manager may listen. */
    @SuppressWarnings("unchecked") // events of that type alone come here
    RunningStone(StonePlan plan, ConnectionManager manager) {
        this.plan = plan;
        this.manager = manager;
        userClass = plan.type().isEmpty() ? null : StoneClass.load(plan.type(), ClassLoader.getSystemClassLoader());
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
    void run(Duration patience) throws Exception {
        Object instance = userClass == null ? this : userClass.create(plan.settings());
        // A failure leaves the graph open: closing it would wait for subscribers, and so delay the news.
        var graph = new Graph();
        Pipe<Object, Object> merged = graph.filter(plan.name(), event -> {
            if (!matched) {
                matched = true;
            }
            return true;
        });
        for (StonePlan.Input input : plan.inputs()) {
            if (!input.contacts().isEmpty()) {
                graph.source(input.stream(), subscription(input)).to(merged);
            }
        }
        Optional<Output<Object>> result =
                userClass == null ? Optional.of(select(graph, merged)) : userClass.wire(instance, graph, merged);
        result.ifPresent(output -> output.to(
                publication == null
                        ? graph.terminal("print", RunningStone::print)
                        : graph.bridge(plan.output(), publication)));
        if (publication != null) {
            publication.awaitSubscribers(plan.subscribers(), patience);
        }
        // After a restart, every publisher may have finished. This ends the stream all the same.
        Entry<Object> nothing = graph.entry("no events");
        nothing.to(merged);
        graph.start();
        nothing.end();
        graph.awaitEnd();
        graph.close();
        if (instance instanceof AutoCloseable closeable) {
            closeable.close();
        }
    }

    /** Throws if its filter has the marks of a misspelt field. It is called once the manager has handed over its last notice. */
    void checkFilter() {
        if (filterFailure != null && !matched && !plan.where().isEmpty()) {
            throw new InputException("no event passed the 'where' of " + plan.name()
                    + "; if some may lack a field, test it with has(): " + filterFailure);
        }
    }

    @SuppressWarnings("unchecked") // the next stone takes that type
    private SubscriptionBuilder<Object> subscription(StonePlan.Input input) {
        SubscriptionBuilder<Object> builder = manager.subscribe(
                input.stream(),
                (Class<Object>) (userClass == null ? DynamicEvent.class : userClass.inputType()),
                plan.subscription());
        input.contacts().forEach(file -> builder.from(Contact.of(Path.of(file))));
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
