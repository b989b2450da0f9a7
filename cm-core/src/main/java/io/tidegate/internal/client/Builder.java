package io.tidegate.internal.client;

import io.tidegate.Contact;
import io.tidegate.Handler;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.internal.channel.SubscribeOptions;
import io.tidegate.internal.channel.receive.SubscribedStream;
import io.tidegate.internal.filter.Filter;
import io.tidegate.internal.settings.Keys;
import io.tidegate.internal.wire.StreamNames;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Gathers what a subscription is to be. It belongs to one thread. */
final class Builder<T> implements SubscriptionBuilder<T> {
    private final Subscriptions subscriptions;
    private final String stream;
    private final Class<T> type;
    private final AttrList settings;
    private final Set<Contact> publishers = new LinkedHashSet<>();
    private String where = "";
    private String group = "";
    private boolean onDemand;

    Builder(Subscriptions subscriptions, String stream, Class<T> type, AttrList settings) {
        this.subscriptions = subscriptions;
        this.stream = stream;
        this.type = type;
        this.settings = settings;
    }

    @Override
    public SubscriptionBuilder<T> from(Contact publisher) {
        publishers.add(Subscriptions.resolve(Objects.requireNonNull(publisher, "publisher")));
        return this;
    }

    @Override
    public SubscriptionBuilder<T> where(String expression) {
        String whole = where.isEmpty() ? expression : "(" + where + ") && (" + expression + ")";
        Filter.parse(expression);
        Filter.parse(whole);
        where = whole;
        return this;
    }

    @Override
    public SubscriptionBuilder<T> group(String name) {
        group = StreamNames.check(name, "group");
        return this;
    }

    @Override
    public SubscriptionBuilder<T> pullOnDemand() {
        if (!settings.get(Keys.DEAD_LETTER).isEmpty()) {
            throw new IllegalArgumentException("a dead letter holds its whole event, so a subscription to " + stream
                    + " cannot have both dead-letter and pullOnDemand");
        }
        onDemand = true;
        return this;
    }

    @Override
    public Subscription<T> onEvent(Handler<? super T> handler) {
        return onEvent(withInfo(handler));
    }

    @Override
    public Subscription<T> onEvent(Handler.WithInfo<? super T> handler) {
        return start(Subscriber.Mode.HANDLER, handler);
    }

    @Override
    public Subscription<T> inline(Handler<? super T> handler) {
        return inline(withInfo(handler));
    }

    @Override
    public Subscription<T> inline(Handler.WithInfo<? super T> handler) {
        return start(Subscriber.Mode.INLINE, handler);
    }

    @Override
    public Subscription<T> open() {
        return start(Subscriber.Mode.NEXT, (event, info) -> {});
    }

    private Handler.WithInfo<T> withInfo(Handler<? super T> handler) {
        Objects.requireNonNull(handler, "handler");
        return (event, info) -> handler.handle(event);
    }

    private Subscription<T> start(Subscriber.Mode mode, Handler.WithInfo<? super T> handler) {
        SubscribeOptions options = SubscribeOptions.of(settings, where, group).pullingOnDemand(onDemand);
        var spec = new SubscribedStream.Spec(stream, type, settings, List.copyOf(publishers), options);
        return subscriptions.start(spec, mode, Objects.requireNonNull(handler, "handler"));
    }
}
