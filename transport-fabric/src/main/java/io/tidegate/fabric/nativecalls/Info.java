package io.tidegate.fabric.nativecalls;

import static io.tidegate.fabric.nativecalls.Native.MEMORY;

import io.tidegate.fabric.nativecalls.Abi.FiDomainAttr;
import io.tidegate.fabric.nativecalls.Abi.FiEpAttr;
import io.tidegate.fabric.nativecalls.Abi.FiFabricAttr;
import io.tidegate.fabric.nativecalls.Abi.FiInfo;
import io.tidegate.fabric.nativecalls.Abi.FiRxAttr;
import io.tidegate.fabric.nativecalls.Abi.FiTxAttr;
import io.tidegate.fabric.nativecalls.Abi.SockaddrIn;
import io.tidegate.fabric.nativecalls.Abi.SockaddrIn6;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Optional;

/** A provider's description of an endpoint that it could open: a {@code struct fi_info}. One thread uses it. */
public final class Info {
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

    /** Replaces the key that says which of the fabric's virtual networks the domain joins. */
    public void authorize(byte[] key) {
        // fi_freeinfo frees the key, so it must come from malloc.
        long copy = Libc.functions().malloc(key.length);
        MEMORY.putByteArray(copy, key, 0, key.length);
        MEMORY.putLong(part(FiInfo.DOMAIN_ATTR) + FiDomainAttr.AUTH_KEY, copy);
        MEMORY.putLong(part(FiInfo.DOMAIN_ATTR) + FiDomainAttr.AUTH_KEY_SIZE, key.length);
    }

    /** Returns the domain's name, which is the card's or the network interface's, perhaps with a suffix. */
    public String device() {
        return Libc.stringAt(MEMORY.getLong(part(FiInfo.DOMAIN_ATTR) + FiDomainAttr.NAME));
    }

    /** Returns the IP address that the endpoint would have, if the provider's addresses are of that kind. */
    public Optional<InetAddress> source() {
        int format = MEMORY.getInt(address + FiInfo.ADDR_FORMAT);
        long socket = part(FiInfo.SRC_ADDR);
        if (socket == 0
                || (format != Abi.FI_SOCKADDR && format != Abi.FI_SOCKADDR_IN && format != Abi.FI_SOCKADDR_IN6)) {
            return Optional.empty();
        }
        return switch (MEMORY.getShort(socket + SockaddrIn.SIN_FAMILY)) {
            case Abi.AF_INET -> Optional.of(ipAt(socket + SockaddrIn.SIN_ADDR, 4));
            case Abi.AF_INET6 -> Optional.of(ipAt(socket + SockaddrIn6.SIN6_ADDR, 16));
            default -> Optional.empty();
        };
    }

    /**
     * Returns how this answer departs from the hints, which a provider may have ignored.
     *
     * @param lenient whether to allow unordered messages, and the mode FI_ASYNC_IOV
     */
    public Optional<String> departure(boolean lenient) {
        long modes = MEMORY.getLong(address + FiInfo.MODE) & ~Libfabric.MODES & ~(lenient ? Abi.FI_ASYNC_IOV : 0);
        // FI_MR_SCALABLE is the old name for asking nothing, which opx 1.17 still answers with.
        int memoryModes = MEMORY.getInt(part(FiInfo.DOMAIN_ATTR) + FiDomainAttr.MR_MODE)
                & ~Libfabric.MR_MODES
                & ~Abi.FI_MR_SCALABLE;
        long order = MEMORY.getLong(part(FiInfo.TX_ATTR) + FiTxAttr.MSG_ORDER);
        if (modes != 0) {
            return Optional.of("it needs the mode 0x" + Long.toHexString(modes));
        }
        if (memoryModes != 0) {
            return Optional.of("it needs the registration mode 0x" + Integer.toHexString(memoryModes));
        }
        return lenient || (order & Abi.FI_ORDER_SAS) != 0
                ? Optional.empty()
                : Optional.of("it does not keep messages in order");
    }

    Traits traits() {
        return new Traits(
                Libc.stringAt(MEMORY.getLong(part(FiInfo.FABRIC_ATTR) + FiFabricAttr.PROV_NAME)),
                device(),
                MEMORY.getInt(part(FiInfo.EP_ATTR) + FiEpAttr.PROTOCOL),
                MEMORY.getInt(address + FiInfo.ADDR_FORMAT),
                size(FiInfo.TX_ATTR, FiTxAttr.INJECT_SIZE),
                size(FiInfo.EP_ATTR, FiEpAttr.MAX_MSG_SIZE),
                size(FiInfo.TX_ATTR, FiTxAttr.SIZE),
                size(FiInfo.RX_ATTR, FiRxAttr.SIZE),
                size(FiInfo.DOMAIN_ATTR, FiDomainAttr.MR_KEY_SIZE),
                MemoryRules.of(MEMORY.getInt(part(FiInfo.DOMAIN_ATTR) + FiDomainAttr.MR_MODE)),
                can(Libfabric.READS),
                can(Libfabric.WRITES));
    }

    private boolean can(long capabilities) {
        return (MEMORY.getLong(address + FiInfo.CAPS) & capabilities) == capabilities;
    }

    long part(int offset) {
        return MEMORY.getLong(address + offset);
    }

    private long size(int part, int field) {
        long unsigned = MEMORY.getLong(part(part) + field);
        return unsigned < 0 ? Long.MAX_VALUE : unsigned;
    }

    private static InetAddress ipAt(long address, int length) {
        var bytes = new byte[length];
        MEMORY.getByteArray(address, bytes, 0, length);
        try {
            return InetAddress.getByAddress(bytes);
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
