package io.tidegate.fabric.ffi;

import static io.tidegate.fabric.ffi.Native.MEMORY;

import io.tidegate.fabric.ffi.Abi.FiCqAttr;
import io.tidegate.fabric.ffi.Abi.FiInfo;
import io.tidegate.fabric.ffi.Abi.FiOpsAv;
import io.tidegate.fabric.ffi.Abi.FiOpsCm;
import io.tidegate.fabric.ffi.Abi.FiOpsDomain;
import io.tidegate.fabric.ffi.Abi.FiOpsFabric;
import io.tidegate.fabric.ffi.Abi.FiOpsMr;
import io.tidegate.fabric.ffi.Abi.FidAv;
import io.tidegate.fabric.ffi.Abi.FidDomain;
import io.tidegate.fabric.ffi.Abi.FidEp;
import io.tidegate.fabric.ffi.Abi.FidFabric;
import io.tidegate.fabric.ffi.Abi.FidMr;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.OptionalInt;
import java.util.Set;

/**
 * An RDM endpoint, with a fabric, domain, address vector and completion queue of its own. The caller makes sure that
 * one thread at a time uses it and its parts, and none after {@link #close}.
 */
public final class Endpoint {
    /** The longest address. */
    public static final int NAME_LIMIT = 256;

    /** Ample for an address, or for an attribute struct: those grow at their ends, where zero means the default. */
    private static final int ARGUMENT_BYTES = 2 * NAME_LIMIT;

    private static final int QUEUE_LIMIT = 1 << 16;
    private static final int KEY_TRIES = 8;
    private static final SecureRandom KEYS = new SecureRandom();

    private final Libfabric library;
    private final Traits traits;
    private final Scratch result = new Scratch(8);
    private final Scratch argument = new Scratch(ARGUMENT_BYTES);
    private final Set<Region> regions = new HashSet<>();
    private long fabric;
    private long domain;
    private long addresses;
    private long queue;
    private long endpoint;
    private OptionalInt descriptor = OptionalInt.empty();

    private Endpoint(Info info) {
        library = info.library;
        traits = info.traits();
    }

    /** Opens and enables the endpoint that {@code info} describes. */
    public static Endpoint open(Info info) throws FabricException {
        var opened = new Endpoint(info);
        try {
            // Two steps, because shm installs its handlers in the first and creates its file in the second. In
            // between, the JVM gets its handlers back: those of shm would unlink the file at the next null check.
            Signals.preserving(() -> opened.create(info));
            return Signals.preserving(opened::enable);
        } catch (FabricException e) {
            opened.close();
            throw e;
        }
    }

    private Endpoint create(Info info) throws FabricException {
        fabric = made("fi_fabric", library.call("fi_fabric", info.part(FiInfo.FABRIC_ATTR), result.address, 0));
        long openDomain = Fids.function(fabric, FidFabric.OPS, FiOpsFabric.DOMAIN);
        domain = made("fi_domain", Native.call(openDomain, fabric, info.address, result.address, 0));
        addresses = made("fi_av_open", inDomain(FiOpsDomain.AV_OPEN, blankArgument().address));
        if (openQueue(Abi.FI_WAIT_FD) == 0) {
            queue = result.bytes.getLong(0);
            if (Fids.control(queue, Abi.FI_GETWAIT, result.address) == 0) {
                descriptor = OptionalInt.of(result.bytes.getInt(0));
            }
        } else {
            queue = made("fi_cq_open", openQueue(Abi.FI_WAIT_NONE));
        }
        endpoint = made("fi_endpoint", inDomain(FiOpsDomain.ENDPOINT, info.address));
        return this;
    }

    private Endpoint enable() throws FabricException {
        library.check("fi_ep_bind", Fids.bind(endpoint, addresses, 0));
        library.check("fi_ep_bind", Fids.bind(endpoint, queue, Abi.FI_SEND | Abi.FI_RECV));
        library.check("fi_enable", Fids.control(endpoint, Abi.FI_ENABLE, 0));
        return this;
    }

    private int openQueue(int waitObject) {
        Scratch attributes = blankArgument();
        long size = Math.min(traits.sendQueue(), QUEUE_LIMIT) + Math.min(traits.receiveQueue(), QUEUE_LIMIT);
        attributes
                .bytes
                .putLong(FiCqAttr.SIZE, size)
                .putInt(FiCqAttr.FORMAT, Abi.FI_CQ_FORMAT_MSG)
                .putInt(FiCqAttr.WAIT_OBJ, waitObject);
        return inDomain(FiOpsDomain.CQ_OPEN, attributes.address);
    }

    private Scratch blankArgument() {
        argument.bytes.put(0, new byte[ARGUMENT_BYTES]);
        return argument;
    }

    private int inDomain(int entry, long description) {
        return (int) Native.call(Fids.function(domain, FidDomain.OPS, entry), domain, description, result.address, 0);
    }

    private long made(String function, long status) throws FabricException {
        library.check(function, status);
        return result.bytes.getLong(0);
    }

    /** Returns the library that made this endpoint. */
    public Libfabric library() {
        return library;
    }

    /** Returns what the provider says of this endpoint. */
    public Traits traits() {
        return traits;
    }

    /** Returns the file descriptor that is readable when there is work, if the provider has one. */
    public OptionalInt descriptor() {
        return descriptor;
    }

    /** Makes a means of posting operations. */
    public Transfers transfers() {
        return new Transfers(endpoint);
    }

    /** Makes a means of collecting their ends. */
    public Completions completions() {
        return new Completions(library, fabric, queue);
    }

    /** Returns the address that peers {@linkplain #insert insert}. */
    public byte[] name() throws FabricException {
        Scratch name = blankArgument();
        result.bytes.putLong(0, NAME_LIMIT);
        long getName = Fids.function(endpoint, FidEp.CM, FiOpsCm.GETNAME);
        var bytes = new byte[(int) made("fi_getname", Native.call(getName, endpoint, name.address, result.address))];
        name.bytes.get(0, bytes);
        return bytes;
    }

    /** Makes a peer's address known, and returns the number by which operations name it. */
    public long insert(byte[] name) throws FabricException {
        // The provider decides how much it reads, so the zeroes that follow the name bound it.
        Scratch padded = blankArgument();
        padded.bytes.put(0, name);
        long insert = Fids.function(addresses, FidAv.OPS, FiOpsAv.INSERT);
        int count = (int) Native.call(insert, addresses, padded.address, 1, result.address, 0, 0);
        if (count == 0) {
            throw new FabricException("fi_av_insert did not take the address");
        }
        return made("fi_av_insert", count);
    }

    /** Forgets a peer, towards which no operation is in flight, and tells whether the provider agreed. */
    public boolean remove(long peer) {
        result.bytes.putLong(0, peer);
        long remove = Fids.function(addresses, FidAv.OPS, FiOpsAv.REMOVE);
        return (int) Native.call(remove, addresses, result.address, 1, 0) == 0;
    }

    /** Makes all of a direct buffer fit for a use, which takes no registration where the rules ask for none. */
    public Region register(ByteBuffer memory, Region.Use use) throws FabricException {
        MemoryRules rules = traits.memory();
        if (use != Region.Use.EXPOSED && !rules.local()) {
            return new Region(memory, 0, 0, 0, false);
        }
        long register = Fids.function(domain, FidDomain.MR, FiOpsMr.REG);
        long address = Libc.addressOf(memory);
        int status = -Abi.FI_ENOKEY;
        for (int i = 0; i < KEY_TRIES && status == -Abi.FI_ENOKEY; i++) {
            // Only a wish: the key that peers are given is the one read back, which FI_MR_PROV_KEY lets differ.
            long key = keyFrom(KEYS.nextLong(), traits.keyBytes());
            status = (int) Native.callCold(
                    register, domain, address, memory.capacity(), use.access, 0, key, 0, result.address, 0);
        }
        long fid = made("fi_mr_reg", status);
        if (rules.boundToEndpoint()) {
            try {
                library.check("fi_mr_bind", Fids.bind(fid, endpoint, 0));
                library.check("fi_mr_enable", Fids.control(fid, Abi.FI_ENABLE, 0));
            } catch (FabricException e) {
                Fids.close(fid);
                throw e;
            }
        }
        var region = new Region(
                memory,
                fid,
                MEMORY.getLong(fid + FidMr.MEM_DESC),
                MEMORY.getLong(fid + FidMr.KEY),
                rules.virtualAddresses());
        regions.add(region);
        return region;
    }

    /** Cuts random bits to a key's size. The top bit of a full key stays clear, as all ones means "no key". */
    static long keyFrom(long random, long keyBytes) {
        return random >>> (keyBytes >= Long.BYTES || keyBytes == 0 ? 1 : Long.SIZE - Byte.SIZE * keyBytes);
    }

    /** Ends a registration. Unlike the rest, it may be called after {@link #close}. */
    public void release(Region region) {
        if (regions.remove(region)) {
            Fids.close(region.fid);
        }
    }

    /** Returns the number of registrations. */
    public int registrations() {
        return regions.size();
    }

    /** Tells whether closing may crash while a read is in flight: tcp of 1.17 cancels a half-answered one twice. */
    public boolean closingBreaksReads() {
        return traits.provider().startsWith("tcp") && library.version().equals("1.17");
    }

    /** Closes everything. Operations in flight are dropped, and touch no memory afterwards. */
    public void close() {
        // Operations may use a region until their endpoint closes; but a region that is bound to it must go first.
        if (traits.memory().boundToEndpoint()) {
            closeRegions();
        }
        Fids.close(endpoint);
        closeRegions();
        Fids.close(addresses);
        Fids.close(queue);
        Fids.close(domain);
        Fids.close(fabric);
    }

    private void closeRegions() {
        regions.forEach(region -> Fids.close(region.fid));
        regions.clear();
    }
}
