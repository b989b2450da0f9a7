package io.tidegate.datagram.protocol;

/** One subscriber of a {@link Group}, at the sender. The group's monitor guards it. */
public final class GroupMember {
    /** In place of a count: these bytes must go on the member's own stream. */
    static final int UNICAST = -1;

    /** Its number on its own link. */
    public final int id;

    boolean hears;
    boolean isDeaf;
    /** The group's total of bytes that it last heard. */
    long total;
    /** Since when it has been behind, and not moved. */
    long movedAt;
    /** It may have heard nothing before this position. */
    long firstPosition;

    /** How far its own stream has come, and when it last moved or had all. */
    long reached;

    long reachedAt;

    private final Group group;
    private final int window;
    private final Runnable onDeaf;

    /** @param window how far the group may run ahead of it; or 0 if it never holds the group back */
    GroupMember(Group group, int id, int window, Runnable onDeaf, long now) {
        this.group = group;
        this.id = id;
        this.window = window;
        this.onDeaf = onDeaf;
        movedAt = now;
    }

    /** Makes sure that the group has been sent the start of a run, and returns how much of it; 0 if that must wait; or {@link #UNICAST}. */
    int multicast(ByteRing stream, long offset, long position, int length, long now) {
        return group.multicast(this, stream, offset, position, length, now);
    }

    void flush() {
        group.flush();
    }

    void heard(long heard, long now) {
        group.heard(this, heard, now);
    }

    boolean holdsBack(long sent, long end, long now) {
        boolean overrun = sent - total >= window && now - movedAt < Group.STALL_NANOS;
        boolean outrun = end - reached >= Group.CACHE_BYTES / 4 && now - reachedAt < Group.STALL_NANOS;
        return hears && window > 0 && (overrun || outrun);
    }

    /** It is behind. */
    void judge(long now) {
        if (!isDeaf && now - movedAt >= Group.DEAF_NANOS) {
            isDeaf = true;
            hears = false;
            onDeaf.run();
        }
    }
}
