package io.tidegate.fabric.nativecalls;

/**
 * What a provider says of an endpoint. A size without a limit is {@link Long#MAX_VALUE}.
 *
 * @param provider its full name, with any layer above it, such as {@code tcp;ofi_rxm}
 * @param device the name of its domain
 * @param protocol the wire protocol, which two endpoints must share
 * @param addressFormat the kind of its addresses, which they must share too
 * @param injectSize the longest message that is copied as it is posted
 * @param maxMessageSize the longest message or read
 * @param sendQueue how many sends and reads may be in flight
 * @param receiveQueue how many receives may be posted
 * @param keyBytes the size of a region's key
 * @param memory the rules for registrations
 * @param reads whether it can read a peer's memory, and be read
 * @param writes the same for writes
 */
public record Traits(
        String provider,
        String device,
        int protocol,
        int addressFormat,
        long injectSize,
        long maxMessageSize,
        long sendQueue,
        long receiveQueue,
        long keyBytes,
        MemoryRules memory,
        boolean reads,
        boolean writes) {

    /** Tells whether addresses are C strings, and so vary in length. */
    public boolean textAddresses() {
        return addressFormat == Abi.FI_ADDR_STR;
    }
}
