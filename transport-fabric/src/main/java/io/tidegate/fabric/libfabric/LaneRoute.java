package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.provider.Move;

/**
 * How to reach the other end of a lane.
 *
 * @param address the peer's address, as its offer has it
 * @param peer the endpoint's number for that address
 * @param lane the peer's index for the lane
 * @param tag what the peer expects on our messages
 * @param messageBytes the longest message that both ends carry
 * @param needsDoorbell whether the peer has no descriptor to sleep on, so that messages alone do not wake it
 * @param cardServesReads whether our reads are known to need nothing of the peer's threads
 * @param patience how many nanoseconds the fabric may stand still
 * @param move how bodies move, in both directions
 */
record LaneRoute(
        String address,
        long peer,
        int lane,
        long tag,
        int messageBytes,
        boolean needsDoorbell,
        boolean cardServesReads,
        long patience,
        Move move) {}
