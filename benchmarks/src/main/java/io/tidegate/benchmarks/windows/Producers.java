package io.tidegate.benchmarks.windows;

import io.tidegate.Contact;
import io.tidegate.PullHold;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A stager's manager, and the producers that feed it. Each mode has its own, because a stager remembers a peer that has held. */
final class Producers implements AutoCloseable {
    private final List<Staging> all = new ArrayList<>();

    Producers(OtherHost other, Transport transport, String schedule, int count, int onOffer) throws IOException {
        Contact stager = other.openManager(transport.settings + schedule);
        for (int i = 0; i < count; i++) {
            all.add(new Staging(stager, transport, onOffer));
        }
    }

    void start() {
        all.forEach(Staging::start);
    }

    /** Offers no more, and waits until the link is free. */
    void drain() {
        all.forEach(Staging::stop);
        all.forEach(Staging::drain);
    }

    PullHold hold() {
        return all.get(0).hold();
    }

    long stagedBytes() {
        return all.stream().mapToLong(Staging::stagedBytes).sum();
    }

    @Override
    public void close() {
        all.forEach(Staging::close);
    }
}
