package io.tidegate.fabric.nativecalls;

/**
 * What a domain's {@code mr_mode} asks of registrations. FI_MR_ALLOCATED needs no part here, as only mapped memory is
 * ever registered.
 *
 * @param local FI_MR_LOCAL: buffers for sends, receives and reads need a descriptor too
 * @param virtualAddresses FI_MR_VIRT_ADDR: peers name bytes by address, and not by offset in the region
 * @param providerKeys FI_MR_PROV_KEY: the provider chooses the keys
 * @param boundToEndpoint FI_MR_ENDPOINT: a region is bound to the endpoint and enabled before it has a key
 */
public record MemoryRules(boolean local, boolean virtualAddresses, boolean providerKeys, boolean boundToEndpoint) {
    /** Asks for nothing. */
    public static final MemoryRules NONE = new MemoryRules(false, false, false, false);

    static MemoryRules of(int mode) {
        return new MemoryRules(
                (mode & Abi.FI_MR_LOCAL) != 0,
                (mode & Abi.FI_MR_VIRT_ADDR) != 0,
                (mode & Abi.FI_MR_PROV_KEY) != 0,
                (mode & Abi.FI_MR_ENDPOINT) != 0);
    }

    int mode() {
        return (local ? Abi.FI_MR_LOCAL : 0)
                | (virtualAddresses ? Abi.FI_MR_VIRT_ADDR : 0)
                | (providerKeys ? Abi.FI_MR_PROV_KEY : 0)
                | (boundToEndpoint ? Abi.FI_MR_ENDPOINT : 0);
    }
}
