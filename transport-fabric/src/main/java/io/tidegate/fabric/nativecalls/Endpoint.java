package io.tidegate.fabric.nativecalls;

import static io.tidegate.fabric.nativecalls.Native.MEMORY;

import io.tidegate.fabric.nativecalls.Abi.FiCqAttr;
import io.tidegate.fabric.nativecalls.Abi.FiInfo;
import io.tidegate.fabric.nativecalls.Abi.FiOpsAv;
import io.tidegate.fabric.nativecalls.Abi.FiOpsCm;
import io.tidegate.fabric.nativecalls.Abi.FiOpsDomain;
import io.tidegate.fabric.nativecalls.Abi.FiOpsEp;
import io.tidegate.fabric.nativecalls.Abi.FiOpsFabric;
import io.tidegate.fabric.nativecalls.Abi.FiOpsMr;
import io.tidegate.fabric.nativecalls.Abi.FidAv;
import io.tidegate.fabric.nativecalls.Abi.FidDomain;
import io.tidegate.fabric.nativecalls.Abi.FidEp;
import io.tidegate.fabric.nativecalls.Abi.FidFabric;
import io.tidegate.fabric.nativecalls.Abi.FidMr;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.OptionalInt;
import java.util.Set;

/**
 * An RDM endpoint, with a fabric, domain, address vector and queues of its own. The caller makes sure that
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

    /** FI_OPT_EFA_EMULATED_READ, which the headers have from 1.18 on. */
    private static final int EFA_EMULATED_READ = -(0xefa << 16) + 1;

    /** What only some providers need, or can be trusted with. */
    public enum Option {
        /** Ask for a descriptor to sleep on. */
        DESCRIPTOR,
        /** Give it a queue for errors that belong to no operation. */
        EVENT_QUEUE,
        /** Also register exposed memory for this end to write, which pins the very pages that the program fills. */
        PIN_FOR_WRITING
    }

    private final Libfabric library;
    private final Set<Option> options;
    private final Traits traits;
    private final NativeBuffer result = new NativeBuffer(8);
    private final NativeBuffer argument = new NativeBuffer(ARGUMENT_BYTES);
    private final Set<Region> regions = new HashSet<>();
    private long fabric;
    private long domain;
    private long addresses;
    private long queue;
    private long events;
    private long endpoint;
    private OptionalInt descriptor = OptionalInt.empty();

    private Endpoint(Info info, Set<Option> options) {
        this.options = options;
        library = info.library;
        traits = info.traits();
    }

    /** Opens and enables the endpoint that {@code info} describes. */
    public static Endpoint open(Info info, Set<Option> options) throws FabricException {
        var opened = new Endpoint(info, options);
        try {
            opened.create(info);
            opened.enable();
            return opened;
        } catch (FabricException e) {
            opened.close();
            throw e;
        }
    }

    private void create(Info info) throws FabricException {
        long attributes = info.part(FiInfo.FABRIC_ATTR);
        fabric = make("fi_fabric", () -> library.functions.fiFabric(attributes, result.address, 0));
        domain = make("fi_domain", () -> inFabric(FiOpsFabric.DOMAIN, info.address));
        addresses = make("fi_av_open", () -> inDomain(FiOpsDomain.AV_OPEN, blankArgument().address));
        if (options.contains(Option.DESCRIPTOR) && Signals.preserving(() -> openQueue(Abi.FI_WAIT_FD)) == 0) {
            queue = result.bytes.getLong(0);
            if (Fids.control(queue, Abi.FI_GETWAIT, result.address) == 0) {
                descriptor = OptionalInt.of(result.bytes.getInt(0));
            }
        } else {
            queue = make("fi_cq_open", () -> openQueue(Abi.FI_WAIT_NONE));
        }
        if (options.contains(Option.EVENT_QUEUE)) {
            events = make("fi_eq_open", () -> inFabric(FiOpsFabric.EQ_OPEN, blankArgument().address));
        }
        endpoint = make("fi_endpoint", () -> inDomain(FiOpsDomain.ENDPOINT, info.address));
    }

    private void enable() throws FabricException {
        library.check("fi_ep_bind", Fids.bind(endpoint, addresses, 0));
        library.check("fi_ep_bind", Fids.bind(endpoint, queue, Abi.FI_SEND | Abi.FI_RECV));
        if (events != 0) {
            library.check("fi_ep_bind", Fids.bind(endpoint, events, 0));
        }
        library.check("fi_enable", Signals.preserving(() -> Fids.control(endpoint, Abi.FI_ENABLE, 0)));
    }

    /**
     * Makes an object. The JVM gets its signal handlers back straight after each such call, as other threads rely on
     * them all the time. That is also before shm has a file, which its handlers would unlink at the next null check.
     */
    private long make(String function, Signals.Step<Integer> call) throws FabricException {
        return made(function, Signals.preserving(call));
    }

    private int inFabric(int entry, long description) {
        return (int) Native.call(Fids.function(fabric, FidFabric.OPS, entry), fabric, description, result.address, 0);
    }

    private int openQueue(int waitObject) {
        NativeBuffer attributes = blankArgument();
        long size = Math.min(traits.sendQueue(), QUEUE_LIMIT) + Math.min(traits.receiveQueue(), QUEUE_LIMIT);
        attributes
                .bytes
                .putLong(FiCqAttr.SIZE, size)
                .putInt(FiCqAttr.FORMAT, Abi.FI_CQ_FORMAT_MSG)
                .putInt(FiCqAttr.WAIT_OBJ, waitObject);
        return inDomain(FiOpsDomain.CQ_OPEN, attributes.address);
    }

    private NativeBuffer blankArgument() {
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
    public OperationPoster transfers() {
        return new OperationPoster(endpoint);
    }

    /** Makes a means of collecting their ends. */
    public Completions completions() {
        return new Completions(library, fabric, queue, events == 0 ? null : new FabricEventQueue(library, events));
    }

    /** Tells whether the provider says that its card serves reads, with no help from the memory's owner. Only efa does. */
    public boolean cardServesReads() {
        if (!traits.provider().equals("efa")) {
            return false;
        }
        NativeBuffer emulated = blankArgument();
        result.bytes.putLong(0, 1);
        long get = Fids.function(endpoint, FidEp.OPS, FiOpsEp.GETOPT);
        long status =
                Native.call(get, endpoint, Abi.FI_OPT_ENDPOINT, EFA_EMULATED_READ, emulated.address, result.address, 0);
        return (int) status == 0 && emulated.bytes.get(0) == 0;
    }

    /** Returns the address that peers {@linkplain #insert insert}. */
    public byte[] name() throws FabricException {
        NativeBuffer name = blankArgument();
        result.bytes.putLong(0, NAME_LIMIT);
        long getName = Fids.function(endpoint, FidEp.CM, FiOpsCm.GETNAME);
        var bytes = new byte[(int) made("fi_getname", Native.call(getName, endpoint, name.address, result.address))];
        name.bytes.get(0, bytes);
        return bytes;
    }

    /** Makes a peer's address known, and returns the number by which operations name it. */
    public long insert(byte[] name) throws FabricException {
        // The provider decides how much it reads, so the zeroes that follow the name bound it.
        NativeBuffer padded = blankArgument();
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
        if (use != Region.Use.EXPOSED && use != Region.Use.GRANTED && !rules.local()) {
            return new Region(memory, 0, 0, 0, false);
        }
        long register = Fids.function(domain, FidDomain.MR, FiOpsMr.REG);
        long address = Libc.addressOf(memory);
        boolean writes = use == Region.Use.EXPOSED && options.contains(Option.PIN_FOR_WRITING);
        long access = use.access | (writes ? Abi.FI_READ : 0);
        int status = -Abi.FI_ENOKEY;
        for (int i = 0; i < KEY_TRIES && status == -Abi.FI_ENOKEY; i++) {
            // Only a wish: the key that peers are given is the one read back, which FI_MR_PROV_KEY lets differ.
            long key = keyFrom(KEYS.nextLong(), traits.keyBytes());
            status = (int)
                    Native.callCold(register, domain, address, memory.capacity(), access, 0, key, 0, result.address, 0);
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
        Fids.close(events);
        Fids.close(domain);
        Fids.close(fabric);
    }

    private void closeRegions() {
        regions.forEach(region -> Fids.close(region.fid));
        regions.clear();
    }
}
