package io.tidegate.fabric.ofi;

/**
 * How to reach the other end of a lane.
 *
 * @param peer the endpoint's number for the peer's address
 * @param lane the peer's index for the lane
 * @param tag what the peer expects on our messages
 * @param messageBytes the longest message that both ends carry
 * @param needsDoorbell whether the peer has no descriptor to sleep on, so that messages alone do not wake it
 */
record Route(long peer, int lane, long tag, int messageBytes, boolean needsDoorbell) {}
