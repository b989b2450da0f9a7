package io.tidegate.fabric.nativecalls;

import static io.tidegate.fabric.nativecalls.Native.MEMORY;

import com.kenai.jffi.Library;
import io.tidegate.fabric.nativecalls.Abi.FiDomainAttr;
import io.tidegate.fabric.nativecalls.Abi.FiEpAttr;
import io.tidegate.fabric.nativecalls.Abi.FiFabricAttr;
import io.tidegate.fabric.nativecalls.Abi.FiInfo;
import io.tidegate.fabric.nativecalls.Abi.FiRxAttr;
import io.tidegate.fabric.nativecalls.Abi.FiTxAttr;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A loaded libfabric, which stays loaded. Thread-safe. */
public final class Libfabric {
    private static final int OLDEST = 1 << 16 | 17;

    /** Asked for where the library has it: below this, efa serves reads in software, or aborts. */
    private static final int PREFERRED = 1 << 16 | 18;

    /** Every operation gets 64 bytes of context. No message prefix is offered, so no provider may ask for one. */
    static final long MODES = Abi.FI_CONTEXT | Abi.FI_CONTEXT2;

    static final long READS = Abi.FI_READ | Abi.FI_REMOTE_READ;
    static final long WRITES = Abi.FI_WRITE | Abi.FI_REMOTE_WRITE;
    static final int MR_MODES =
            Abi.FI_MR_LOCAL | Abi.FI_MR_VIRT_ADDR | Abi.FI_MR_ALLOCATED | Abi.FI_MR_PROV_KEY | Abi.FI_MR_ENDPOINT;

    private static final Map<String, Libfabric> LOADED = new HashMap<>();

    final FabricFunctions functions;
    private final int version;

    private Libfabric(FabricFunctions functions) {
        this.functions = functions;
        version = functions.fiVersion();
    }

    /** Loads the library with this file name or path, unless it is loaded already. */
    public static synchronized Libfabric load(String name) throws FabricException {
        Optional<String> noNativeCalls = Libc.unavailable();
        if (noNativeCalls.isPresent()) {
            throw new FabricException(noNativeCalls.get());
        }
        Libfabric loaded = LOADED.get(name);
        if (loaded == null) {
            // libinfinipath, which some builds link, takes SIGSEGV as it loads and exits on it. Putting the handler
            // back is too late for a thread that meets a safepoint meanwhile.
            Libc.setVariable("IPATH_NO_BACKTRACE", "1", false);
            loaded = Signals.preserving(() -> open(name));
            LOADED.put(name, loaded);
        }
        return loaded;
    }

    private static Libfabric open(String name) throws FabricException {
        // JNR-FFI would make the symbols global, where a second libfabric would take them for its own. It finds this
        // instance in jffi's cache instead, and keeps it loaded.
        Library library = Library.getCachedInstance(name, Library.LAZY | Library.LOCAL);
        if (library == null) {
            throw new FabricException(name + " did not load (" + Library.getLastError() + ")");
        }
        if (library.getSymbolAddress("fi_version") == 0) {
            throw new FabricException(name + " is not libfabric: it has no fi_version");
        }
        Libfabric loaded;
        try {
            loaded = new Libfabric(Symbols.bind(FabricFunctions.class, name));
        } finally {
            Reference.reachabilityFence(library);
        }
        if (loaded.version < OLDEST) {
            throw new FabricException(name + " is libfabric " + loaded.version() + ", older than 1.17");
        }
        return loaded;
    }

    /** Returns the library's version, such as {@code 1.17}. */
    public String version() {
        return (version >>> 16) + "." + (version & 0xFFFF);
    }

    /**
     * Asks a provider for a reliable endpoint with ordered messages and remote reads.
     *
     * @param node with {@code service}, the source address to bind; both null for the provider's choice
     * @return its answers, which the caller closes
     */
    public InfoList find(String provider, @Nullable String node, @Nullable String service) throws FabricException {
        for (long moves : new long[] {READS | WRITES, READS}) {
            InfoList answers = find(provider, node, service, moves);
            if (!answers.all().isEmpty()) {
                return answers;
            }
        }
        return find(provider, node, service, WRITES);
    }

    private InfoList find(String provider, @Nullable String node, @Nullable String service, long moves)
            throws FabricException {
        long hints = hints(provider, moves);
        long flags = node == null && service == null ? 0 : Abi.FI_SOURCE;
        var result = new NativeBuffer(8);
        try {
            int status = Signals.preserving(() ->
                    functions.fiGetinfo(Math.min(version, PREFERRED), node, service, flags, hints, result.address));
            if (status == -Abi.FI_ENODATA) {
                return new InfoList(this, 0);
            }
            check("fi_getinfo", status);
            return new InfoList(this, result.bytes.getLong(0));
        } finally {
            functions.fiFreeinfo(hints);
        }
    }

    /** Returns libfabric's words for an error code of either sign. */
    public String describe(int code) {
        return functions.fiStrerror(Math.abs(code));
    }

    void check(String function, long status) throws FabricException {
        int code = (int) status;
        if (code < 0) {
            throw new FabricException(function + " failed: " + describe(code));
        }
    }

    /** The library allocates the hints, as only it knows how long its structs have grown. */
    private long hints(String provider, long moves) throws FabricException {
        long hints = functions.fiDupinfo(0);
        if (hints == 0) {
            throw new FabricException("fi_dupinfo failed: out of memory");
        }
        MEMORY.putLong(hints + FiInfo.CAPS, Abi.FI_MSG | Abi.FI_SEND | Abi.FI_RECV | Abi.FI_RMA | moves);
        MEMORY.putLong(hints + FiInfo.MODE, MODES);
        MEMORY.putLong(MEMORY.getLong(hints + FiInfo.TX_ATTR) + FiTxAttr.MSG_ORDER, Abi.FI_ORDER_SAS);
        MEMORY.putLong(MEMORY.getLong(hints + FiInfo.RX_ATTR) + FiRxAttr.MSG_ORDER, Abi.FI_ORDER_SAS);
        MEMORY.putInt(MEMORY.getLong(hints + FiInfo.EP_ATTR) + FiEpAttr.TYPE, Abi.FI_EP_RDM);
        long domain = MEMORY.getLong(hints + FiInfo.DOMAIN_ATTR);
        MEMORY.putInt(domain + FiDomainAttr.THREADING, Abi.FI_THREAD_DOMAIN);
        MEMORY.putInt(domain + FiDomainAttr.RESOURCE_MGMT, Abi.FI_RM_ENABLED);
        MEMORY.putInt(domain + FiDomainAttr.MR_MODE, MR_MODES);
        // fi_freeinfo frees the name, so it must come from malloc.
        long copy = Libc.functions().strdup(provider);
        MEMORY.putLong(MEMORY.getLong(hints + FiInfo.FABRIC_ATTR) + FiFabricAttr.PROV_NAME, copy);
        return hints;
    }
}
