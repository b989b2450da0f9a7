package io.tidegate.fabric.ffi;

import static io.tidegate.fabric.ffi.Native.MEMORY;

import io.tidegate.fabric.ffi.Abi.FiDomainAttr;
import io.tidegate.fabric.ffi.Abi.FiEpAttr;
import io.tidegate.fabric.ffi.Abi.FiFabricAttr;
import io.tidegate.fabric.ffi.Abi.FiInfo;
import io.tidegate.fabric.ffi.Abi.FiRxAttr;
import io.tidegate.fabric.ffi.Abi.FiTxAttr;

/** A provider's description of an endpoint that it could open: a {@code struct fi_info}. One thread uses it. */
public final class Info implements AutoCloseable {
    final Libfabric library;
    final long address;

    Info(Libfabric library, long address) {
        this.library = library;
        this.address = address;
    }

    /** Adds rules that the provider did not ask for, so that a software provider can stand in for hardware. */
    public void impose(MemoryRules rules) {
        long field = part(FiInfo.DOMAIN_ATTR) + FiDomainAttr.MR_MODE;
        MEMORY.putInt(field, MEMORY.getInt(field) | rules.mode());
    }

    Traits traits() {
        return new Traits(
                Libc.stringAt(MEMORY.getLong(part(FiInfo.FABRIC_ATTR) + FiFabricAttr.PROV_NAME)),
                MEMORY.getInt(part(FiInfo.EP_ATTR) + FiEpAttr.PROTOCOL),
                MEMORY.getInt(address + FiInfo.ADDR_FORMAT),
                size(FiInfo.TX_ATTR, FiTxAttr.INJECT_SIZE),
                size(FiInfo.EP_ATTR, FiEpAttr.MAX_MSG_SIZE),
                size(FiInfo.TX_ATTR, FiTxAttr.SIZE),
                size(FiInfo.RX_ATTR, FiRxAttr.SIZE),
                size(FiInfo.DOMAIN_ATTR, FiDomainAttr.MR_KEY_SIZE),
                MemoryRules.of(MEMORY.getInt(part(FiInfo.DOMAIN_ATTR) + FiDomainAttr.MR_MODE)));
    }

    long part(int offset) {
        return MEMORY.getLong(address + offset);
    }

    private long size(int part, int field) {
        long unsigned = MEMORY.getLong(part(part) + field);
        return unsigned < 0 ? Long.MAX_VALUE : unsigned;
    }

    @Override
    public void close() {
        library.call("fi_freeinfo", address);
    }
}
