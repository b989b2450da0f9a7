package io.tidegate.fabric.libfabric;

import static io.tidegate.fabric.libfabric.Profile.Trait.CACHE_GRANTS_WRITES;
import static io.tidegate.fabric.libfabric.Profile.Trait.DESCRIPTOR_WAKES;
import static io.tidegate.fabric.libfabric.Profile.Trait.HARDWARE;
import static io.tidegate.fabric.libfabric.Profile.Trait.IGNORES_HINTS;
import static io.tidegate.fabric.libfabric.Profile.Trait.KEEP_ADDRESSES;
import static io.tidegate.fabric.libfabric.Profile.Trait.KEEP_REGIONS;
import static io.tidegate.fabric.libfabric.Profile.Trait.LOCKS_MEMORY;
import static io.tidegate.fabric.libfabric.Profile.Trait.NEEDS_EVENT_QUEUE;
import static io.tidegate.fabric.libfabric.Profile.Trait.OVER_IP;
import static io.tidegate.fabric.libfabric.Profile.Trait.PINS_AS_ASKED;
import static io.tidegate.fabric.libfabric.Profile.Trait.RESENDS_WHEN_POLLED;
import static io.tidegate.fabric.libfabric.Profile.Trait.SHM;

import io.tidegate.fabric.nativecalls.Endpoint;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What is known of each libfabric provider, beyond what it declares. */
enum Profile {
    VERBS(HARDWARE, LOCKS_MEMORY, DESCRIPTOR_WAKES, CACHE_GRANTS_WRITES),
    EFA(HARDWARE, LOCKS_MEMORY, NEEDS_EVENT_QUEUE, KEEP_ADDRESSES, RESENDS_WHEN_POLLED),
    CXI(HARDWARE, DESCRIPTOR_WAKES, PINS_AS_ASKED),
    OPX(HARDWARE, IGNORES_HINTS, KEEP_REGIONS, RESENDS_WHEN_POLLED),
    PSM2(HARDWARE, KEEP_REGIONS, RESENDS_WHEN_POLLED),
    PSM3(HARDWARE, KEEP_REGIONS, RESENDS_WHEN_POLLED),
    GNI(HARDWARE),
    UCX,
    LNX,
    TCP(OVER_IP, DESCRIPTOR_WAKES),
    NET(OVER_IP),
    SOCKETS(OVER_IP, DESCRIPTOR_WAKES),
    UDP(OVER_IP, RESENDS_WHEN_POLLED),
    SHARED_MEMORY(SHM);

    /** One of a provider's ways. */
    enum Trait {
        /** Its endpoint may open and yet not work, so it is tried on itself first. */
        HARDWARE,
        /** It needs no card, and binds the address of the connection's socket. */
        OVER_IP,
        /** It keeps a file in {@code /dev/shm}, and copies as a read is posted. */
        SHM,
        /** Registered memory counts against the locked-memory limit. */
        LOCKS_MEMORY,
        /**
         * Its descriptor is readable just while there is work. That of psm3 becomes so only once it is polled, and
         * that of efa stays so for good unless it is waited for with {@code fi_cq_sread}.
         */
        DESCRIPTOR_WAKES,
        /** Its registration cache lets peers write to every region, whatever access was asked for. */
        CACHE_GRANTS_WRITES,
        /** It aborts on an error that belongs to no operation, unless it has an event queue to put it in. */
        NEEDS_EVENT_QUEUE,
        /** Removing an address resets the numbering of messages at this end alone, after which no message gets through. */
        KEEP_ADDRESSES,
        /** A peer's read of a closed region may crash this process. */
        KEEP_REGIONS,
        /** Memory that is registered only to be read is pinned as it is, and a later first write moves the page. */
        PINS_AS_ASKED,
        /** It answers with FI_ASYNC_IOV and without ordering. It copies our one vector, and disorder is detected. */
        IGNORES_HINTS,
        /** A send may need repeating after it has been taken, which happens only while the endpoint is polled. */
        RESENDS_WHEN_POLLED
    }

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<Trait> traits;

    Profile(Trait... traits) {
        this.traits = List.of(traits);
    }

    /** Finds a provider by its name, alone or with a layer as in {@code tcp;ofi_rxm}. */
    static Optional<Profile> of(String name) {
        String base = name.replaceFirst(";.*", "");
        return Stream.of(values()).filter(known -> known.base().equals(base)).findFirst();
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** Returns what to ask libfabric for. Left to itself, it may put verbs under ofi_rxd, which only imitates reads. */
    static String request(String name) {
        return name.equals("verbs") ? "verbs;ofi_rxm" : name;
    }

    Set<Endpoint.Option> endpointOptions() {
        Set<Endpoint.Option> options = EnumSet.noneOf(Endpoint.Option.class);
        if (has(DESCRIPTOR_WAKES)) {
            options.add(Endpoint.Option.DESCRIPTOR);
        }
        if (has(NEEDS_EVENT_QUEUE)) {
            options.add(Endpoint.Option.EVENT_QUEUE);
        }
        if (has(PINS_AS_ASKED)) {
            options.add(Endpoint.Option.PIN_FOR_WRITING);
        }
        return options;
    }

    /** Returns how it can kill the JVM, for all that is done here. Such a provider is used only when it is named. */
    Optional<String> hazard() {
        return switch (this) {
            case OPX -> Optional.of("takes SIGSEGV for a moment as it opens; preload the JDK's libjsig.so");
            case PSM2, PSM3 -> Optional.of("aborts the process when a peer cannot be reached");
            default -> Optional.empty();
        };
    }

    /** Returns what to do when two endpoints do not reach each other. */
    String advice() {
        return switch (this) {
            case VERBS -> "check that the cards reach each other, or name others in fabric.device";
            case EFA -> "check that the security group allows all traffic within itself";
            case CXI -> "check that both processes have one VNI, as srun --network=job_vni gives them";
            case OPX -> "give both processes the same FI_OPX_UUID";
            default -> "check that the fabric connects the two hosts";
        };
    }

    private String base() {
        return has(SHM) ? "shm" : name().toLowerCase(Locale.ROOT);
    }
}
