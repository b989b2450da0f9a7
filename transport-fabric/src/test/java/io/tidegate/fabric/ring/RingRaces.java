package io.tidegate.fabric.ring;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** The ring's memory ordering, for jcstress. {@link RingOrderingTest} runs these. */
public final class RingRaces {
    private RingRaces() {}

    @JCStressTest
    @Outcome(id = "[0-2], 0", expect = ACCEPTABLE, desc = "Some frames, all whole")
    @Outcome(expect = FORBIDDEN, desc = "A frame was seen before its bytes")
    @State
    public static class AFrameIsWholeOrAbsent {
        private final RingPair pair = new RingPair();

        @Actor
        public void writer() {
            pair.write();
            pair.write();
        }

        @Actor
        public void reader(II_Result result) {
            pair.drain();
            result.r1 = pair.read;
            result.r2 = pair.damaged;
        }
    }

    @JCStressTest
    @Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "Every frame once, and whole")
    @Outcome(expect = FORBIDDEN, desc = "Room was reused too soon, or the last lap's bytes were taken for a frame")
    @State
    public static class AWrapReusesOnlyWhatWasRead {
        private final RingPair pair = RingPair.full();
        private int written = 4;

        @Actor
        public void writer() {
            for (int tries = 0; tries < 3; tries++) {
                written += pair.write() ? 1 : 0;
            }
        }

        @Actor
        public void reader() {
            pair.drain();
            pair.drain();
        }

        @Arbiter
        public void afterwards(II_Result result) {
            pair.drain();
            result.r1 = written - pair.read;
            result.r2 = pair.damaged;
        }
    }

    @JCStressTest
    @Outcome(id = "true, false", expect = FORBIDDEN, desc = "The reader sleeps on a frame, and nobody rings")
    @Outcome(expect = ACCEPTABLE, desc = "The reader saw the frame, or the writer saw the alarm")
    @State
    public static class ASleepingReaderIsWoken {
        private final RingPair pair = new RingPair();

        @Actor
        public void reader(ZZ_Result result) {
            result.r1 = pair.reader.prepareToSleep();
        }

        @Actor
        public void writer(ZZ_Result result) {
            pair.write();
            result.r2 = pair.readerRung;
        }
    }

    @JCStressTest
    @Outcome(id = "true, false", expect = FORBIDDEN, desc = "The writer sleeps on an empty ring, and nobody rings")
    @Outcome(expect = ACCEPTABLE, desc = "The writer saw the room, or the reader saw the alarm")
    @State
    public static class ASleepingWriterIsWoken {
        private final RingPair pair = RingPair.full();

        @Actor
        public void writer(ZZ_Result result) {
            result.r1 = pair.watch.prepareToSleep();
        }

        @Actor
        public void reader(ZZ_Result result) {
            pair.drain();
            result.r2 = pair.writerRung;
        }
    }
}
