package io.tidegate.fabric.libfabric;

/**
 * Notices a fabric that carries no more messages while the lifeline goes on. Each end sends something in every other beat at
 * least, and messages are numbered, so a lost last one shows too. It counts beats and reads no clock: a pause of this
 * process is never blamed on the fabric. It belongs to the loop.
 */
final class Heartbeat {
    private final long patience;
    private long sentBefore;
    private long heardBefore;
    private long silence;

    Heartbeat(long patience) {
        this.patience = patience;
    }

    /** Takes a count that changes with each send, and tells whether this beat has to send something itself. */
    boolean needsPing(long sent) {
        boolean quiet = sent == sentBefore;
        sentBefore = sent;
        return quiet;
    }

    /** Takes a count that changes with whatever comes from the peer, and tells whether nothing has for too long. */
    boolean findsSilence(long heard, long beatNanos) {
        silence = heard == heardBefore ? silence + beatNanos : 0;
        heardBefore = heard;
        return silence > patience;
    }
}
