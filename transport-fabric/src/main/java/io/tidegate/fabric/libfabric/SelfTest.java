package io.tidegate.fabric.libfabric;

import io.tidegate.attr.AttrList;
import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Region;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.locks.LockSupport;

/**
 * Tries a card's new port on itself. An endpoint that opens proves little: ofi_rxm, for one, pins its buffers only at
 * the first message. It runs on the thread that opened the port, in place of the loop, which does not know it yet.
 */
final class SelfTest {
    private static final long PAUSE_NANOS = 200_000;

    /** About three seconds of pauses. They are counted, so that a process that is stopped meanwhile does not fail. */
    private static final int MOST_PAUSES = 12_000;

    private record OwnTerms(
            boolean dialler,
            AttrList settings,
            OptionalInt piggybackLimit,
            String localAddress,
            @SuppressWarnings("ArrayRecordComponent") byte[] secret)
            implements Terms {}

    private SelfTest() {}

    static void run(FabricPort port) throws UnavailableException {
        if (port.profile().has(Profile.Trait.CACHE_GRANTS_WRITES)) {
            requireNoCache(port);
        }
        var secret = new byte[32];
        new SecureRandom().nextBytes(secret);
        List<OfiSetup> ends = new ArrayList<>();
        try {
            for (boolean dialler : List.of(true, false)) {
                ends.add(new OfiSetup(port, new OwnTerms(dialler, AttrList.empty(), OptionalInt.empty(), "", secret)));
            }
            ends.get(0).attach(ends.get(1).offer());
            ends.get(1).attach(ends.get(0).offer());
            prove(port, ends.get(0), ends.get(1));
        } finally {
            ends.forEach(OfiSetup::abandon);
        }
    }

    private static void prove(FabricPort port, OfiSetup dialler, OfiSetup listener) throws UnavailableException {
        for (int pauses = 0; ; pauses++) {
            Optional<String> first = dialler.awaited();
            Optional<String> awaited = listener.awaited().or(() -> first);
            if (awaited.isEmpty()) {
                return;
            }
            if (pauses == MOST_PAUSES) {
                throw new UnavailableException("the endpoint cannot reach itself: " + awaited.get());
            }
            if (!port.poll(true)) {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }

    /** Only a cache gives the same key twice. It is on if this host needs it for cxi, or libfabric was loaded earlier. */
    private static void requireNoCache(FabricPort port) throws UnavailableException {
        ByteBuffer page = ByteBuffer.allocateDirect(Long.BYTES);
        List<Region> regions = new ArrayList<>();
        port.lock().enter();
        try {
            regions.add(port.registrations().registerOwn(page, Region.Use.EXPOSED));
            regions.add(port.registrations().registerOwn(page, Region.Use.EXPOSED));
            if (regions.get(0).key() == regions.get(1).key()) {
                throw new UnavailableException("libfabric's registration cache is on, and would let peers write to"
                        + " this process's memory; start it with " + Environment.MONITOR + "=disabled");
            }
        } catch (FabricException e) {
            throw new UnavailableException(String.valueOf(e.getMessage()), e);
        } finally {
            regions.forEach(port.endpoint()::release);
            port.lock().leave();
        }
    }
}
