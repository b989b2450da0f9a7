package io.tidegate.internal.channel.receive;

import io.tidegate.Notice;
import io.tidegate.Subscription;
import io.tidegate.internal.channel.ChannelHost;
import io.tidegate.internal.wire.Messages;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What publishers have told a subscription of how its {@code where} fares. It belongs to the loop. */
final class FilterCounts {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);

    private final ChannelHost host;
    private long evaluated;
    private long unevaluated;

    FilterCounts(ChannelHost host) {
        this.host = host;
    }

    /** Only the first failure is reported, since a pattern may take thousands of streams that fail alike. */
    void add(InChannel channel, Messages.Evaluated news) {
        if (unevaluated == 0 && news.unevaluated() > 0) {
            String text = "the where expression cannot be evaluated on an event of stream " + channel.open.stream()
                    + " from publisher " + channel.peer.who() + ": " + news.reason()
                    + ". Such events are left out; guard a field that may be absent with has()";
            LOG.warn("{}", text);
            host.notice(Notice.Kind.FILTER_FAILED, channel.peer.peer(), channel.open.stream(), text);
        }
        // A peer's claims must not wrap these around.
        evaluated += Math.min(news.evaluated(), Long.MAX_VALUE - evaluated);
        unevaluated += Math.min(news.unevaluated(), Long.MAX_VALUE - unevaluated);
    }

    long evaluated() {
        return evaluated;
    }

    long unevaluated() {
        return unevaluated;
    }
}
