package io.tidegate.benchmarks.peers;

import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Trial;
import io.tidegate.benchmarks.trial.Work;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;

/** One end of a peer's connection, used by one thread, with both sides of the exchange in {@link Messages}. */
abstract class Link {
    /** Sends a tick, or keeps it for a batch that leaves no later than the next mark. */
    abstract void sendTick(long number) throws IOException;

    abstract void sendPayload(ByteBuffer payload) throws IOException;

    abstract void sendMark(long mark) throws IOException;

    /** Waits for messages, and hands at least one of them to {@link #onMark} or checks it as {@link #next}. */
    abstract void receive() throws IOException;

    private long checked;
    private long mark;
    private boolean marked;

    /** Counts a tick or payload that has arrived, and returns the number that it must have. */
    final long next() {
        return ++checked;
    }

    final void onMark(long value) {
        mark = value;
        marked = true;
    }

    /** Runs the far end. Nothing follows a mark until it is answered, so none is overwritten. */
    final void serve(Trial trial) throws IOException {
        boolean echo = trial.work() == Work.ROUND_TRIP;
        while (!marked || mark != Messages.END) {
            if (marked) {
                marked = false;
                Messages.checkMark(mark, checked);
                sendMark(checked);
            }
            receive();
            if (echo && !marked) {
                sendTick(checked);
            }
        }
    }

    /** Runs the near end. */
    final Map<String, Double> drive(Trial trial) throws Exception {
        Map<String, Double> figures = trial.work() == Work.ROUND_TRIP
                ? Meter.roundTrips(trial, this::roundTrip)
                : Meter.throughput(trial, new Sender(trial));
        sendMark(Messages.END);
        return figures;
    }

    private void roundTrip(long number) throws IOException {
        sendTick(number);
        receive();
        Messages.checkMark(checked, number);
    }

    private final class Sender implements Meter.Flow {
        private final boolean bulk;
        private final Source source;

        Sender(Trial trial) {
            bulk = trial.work() == Work.BULK;
            source = new Source(trial);
        }

        @Override
        public void send(long first, long last) throws IOException {
            for (long number = first; number <= last; number++) {
                if (bulk) {
                    sendPayload(source.payload(number));
                } else {
                    sendTick(number);
                }
            }
        }

        @Override
        public void awaitChecked(long last) throws IOException {
            sendMark(last);
            receive();
            Messages.checkMark(mark, last);
        }
    }
}
