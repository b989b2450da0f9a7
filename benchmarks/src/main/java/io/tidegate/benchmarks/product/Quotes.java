package io.tidegate.benchmarks.product;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Handler;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Quote;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * A stream as a user writes it: default settings, {@code onEvent}, and a record with text in it. The mode is a number of
 * subscribers, each a manager of its own; or for one, {@code at-least-once}, {@code group}, or {@code varied}, which has many
 * different texts. The rate is each one's.
 */
public final class Quotes implements Contender {
    private static final String STREAM = "quotes";

    @Override
    public void serve(Trial trial) throws Exception {
        int count = Quote.subscribers(trial);
        try (var managers = new Managers()) {
            var contacts = new StringJoiner("\n");
            List<Subscription<Quote>> subscriptions = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                ConnectionManager cm = managers.open();
                contacts.add(cm.listen().toString());
                subscriptions.add(describe(cm, trial.mode()).onEvent(new QuoteChecker(Quote.symbols(trial))));
            }
            Rendezvous.tell(trial, Layout.CONTACTS, contacts.toString());
            subscriptions.forEach(subscription -> subscription.awaitEnd(trial.longest()));
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        try (ConnectionManager cm = ConnectionManager.open()) {
            Publication<Quote> quotes = cm.publish(STREAM, Quote.class);
            Rendezvous.await(trial, Layout.CONTACTS).lines().map(Contact::parse).forEach(quotes::connect);
            int symbols = Quote.symbols(trial);
            Map<String, Double> figures = Meter.throughput(trial, new Meter.Flow() {
                @Override
                public void send(long first, long last) {
                    for (long number = first; number <= last; number++) {
                        quotes.submit(Quote.of(number, symbols));
                    }
                }

                @Override
                public void awaitChecked(long last) {
                    quotes.awaitHandled(last, Trial.PATIENCE);
                }
            });
            quotes.end();
            return figures;
        }
    }

    private static SubscriptionBuilder<Quote> describe(ConnectionManager cm, String mode) {
        return switch (mode) {
            case "at-least-once" -> cm.subscribe(STREAM, Quote.class, AttrList.parse("delivery=at-least-once"));
            case "group" -> cm.subscribe(STREAM, Quote.class).group("workers");
            default -> cm.subscribe(STREAM, Quote.class);
        };
    }

    /** It belongs to its subscription's handler. */
    private static final class QuoteChecker implements Handler<Quote> {
        private final int symbols;
        private long expected;

        QuoteChecker(int symbols) {
            this.symbols = symbols;
        }

        @Override
        public void handle(Quote quote) {
            quote.check(++expected, symbols);
        }
    }
}
