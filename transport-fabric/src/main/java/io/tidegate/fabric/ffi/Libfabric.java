package io.tidegate.fabric.ffi;

import static io.tidegate.fabric.ffi.Native.MEMORY;

import com.kenai.jffi.Library;
import io.tidegate.fabric.ffi.Abi.FiDomainAttr;
import io.tidegate.fabric.ffi.Abi.FiEpAttr;
import io.tidegate.fabric.ffi.Abi.FiFabricAttr;
import io.tidegate.fabric.ffi.Abi.FiInfo;
import io.tidegate.fabric.ffi.Abi.FiRxAttr;
import io.tidegate.fabric.ffi.Abi.FiTxAttr;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A loaded libfabric, which stays loaded. Thread-safe. */
public final class Libfabric {
    private static final int API_VERSION = 1 << 16 | 17;

    /** Every operation gets 64 bytes of context. No message prefix is offered, so no provider may ask for one. */
    private static final long MODES = Abi.FI_CONTEXT | Abi.FI_CONTEXT2;

    private static final int MR_MODES =
            Abi.FI_MR_LOCAL | Abi.FI_MR_VIRT_ADDR | Abi.FI_MR_ALLOCATED | Abi.FI_MR_PROV_KEY | Abi.FI_MR_ENDPOINT;

    /** Also keeps each library reachable: jffi unloads one that is not. */
    private static final Map<String, Libfabric> LOADED = new HashMap<>();

    private final Library library;
    private final int version;

    private Libfabric(Library library, int version) {
        this.library = library;
        this.version = version;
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
            Libc.setDefault("IPATH_NO_BACKTRACE", "1");
            loaded = Signals.preserving(() -> open(name));
            LOADED.put(name, loaded);
        }
        return loaded;
    }

    private static Libfabric open(String name) throws FabricException {
        Library library = Library.openLibrary(name, Library.LAZY | Library.LOCAL);
        if (library == null) {
            throw new FabricException(name + " did not load (" + Library.getLastError() + ")");
        }
        long function = library.getSymbolAddress("fi_version");
        if (function == 0) {
            throw new FabricException(name + " is not libfabric: it has no fi_version");
        }
        var loaded = new Libfabric(library, (int) Native.callCold(function));
        if (loaded.version < API_VERSION) {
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
     * @return the provider's best answer, which the caller closes; or empty if it has none on this host
     */
    public Optional<Info> find(String provider, @Nullable String node, @Nullable String service)
            throws FabricException {
        return Signals.preserving(() -> {
            long hints = hints(provider);
            ByteBuffer nodeText = node == null ? null : Libc.string(node);
            ByteBuffer serviceText = service == null ? null : Libc.string(service);
            var result = new Scratch(8);
            try {
                int status = (int) call(
                        "fi_getinfo",
                        API_VERSION,
                        nodeText == null ? 0 : Libc.addressOf(nodeText),
                        serviceText == null ? 0 : Libc.addressOf(serviceText),
                        node == null && service == null ? 0 : Abi.FI_SOURCE,
                        hints,
                        result.address);
                if (status == -Abi.FI_ENODATA) {
                    return Optional.empty();
                }
                check("fi_getinfo", status);
                return Optional.of(new Info(this, result.bytes.getLong(0)));
            } finally {
                call("fi_freeinfo", hints);
                Reference.reachabilityFence(nodeText);
                Reference.reachabilityFence(serviceText);
            }
        });
    }

    /** Returns libfabric's words for an error code of either sign. */
    public String describe(int code) {
        return Libc.stringAt(call("fi_strerror", Math.abs(code)));
    }

    void check(String function, long status) throws FabricException {
        int code = (int) status;
        if (code < 0) {
            throw new FabricException(function + " failed: " + describe(code));
        }
    }

    long call(String function, long... arguments) {
        return Native.callCold(library.getSymbolAddress(function), arguments);
    }

    /** The library allocates the hints, as only it knows how long its structs have grown. */
    private long hints(String provider) throws FabricException {
        long hints = call("fi_dupinfo", 0);
        if (hints == 0) {
            throw new FabricException("fi_dupinfo failed: out of memory");
        }
        MEMORY.putLong(
                hints + FiInfo.CAPS,
                Abi.FI_MSG | Abi.FI_SEND | Abi.FI_RECV | Abi.FI_RMA | Abi.FI_READ | Abi.FI_REMOTE_READ);
        MEMORY.putLong(hints + FiInfo.MODE, MODES);
        MEMORY.putLong(MEMORY.getLong(hints + FiInfo.TX_ATTR) + FiTxAttr.MSG_ORDER, Abi.FI_ORDER_SAS);
        MEMORY.putLong(MEMORY.getLong(hints + FiInfo.RX_ATTR) + FiRxAttr.MSG_ORDER, Abi.FI_ORDER_SAS);
        MEMORY.putInt(MEMORY.getLong(hints + FiInfo.EP_ATTR) + FiEpAttr.TYPE, Abi.FI_EP_RDM);
        long domain = MEMORY.getLong(hints + FiInfo.DOMAIN_ATTR);
        MEMORY.putInt(domain + FiDomainAttr.THREADING, Abi.FI_THREAD_DOMAIN);
        MEMORY.putInt(domain + FiDomainAttr.RESOURCE_MGMT, Abi.FI_RM_ENABLED);
        MEMORY.putInt(domain + FiDomainAttr.MR_MODE, MR_MODES);
        // fi_freeinfo frees the name, so it must come from malloc.
        long copy = Libc.duplicate(provider);
        MEMORY.putLong(MEMORY.getLong(hints + FiInfo.FABRIC_ATTR) + FiFabricAttr.PROV_NAME, copy);
        return hints;
    }
}
