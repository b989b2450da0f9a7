package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.Endpoint;
import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Region;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Counts the lanes to each peer endpoint, as providers differ on what inserting an address twice means. Guarded by the
 * port's lock.
 */
final class AddressBook {
    private final Endpoint endpoint;
    private final boolean keepsAll;
    private final List<Entry> entries = new ArrayList<>();

    /** With {@code keepsAll}, an address stays until the endpoint closes. */
    AddressBook(Endpoint endpoint, boolean keepsAll) {
        this.keepsAll = keepsAll;
        this.endpoint = endpoint;
    }

    /** Returns the endpoint's number for a peer's address. */
    long acquire(byte[] name) throws FabricException {
        for (Entry entry : entries) {
            if (Arrays.equals(entry.name, name)) {
                entry.lanes++;
                return entry.peer;
            }
        }
        var entry = new Entry(name, endpoint.insert(name));
        entries.add(entry);
        return entry.peer;
    }

    /** A lane has ended, with nothing in flight. An address that the provider will not forget stays for reuse. */
    void release(long peer) {
        entries.removeIf(entry -> entry.peer == peer && --entry.lanes == 0 && !keepsAll && endpoint.remove(peer));
    }

    /**
     * Keeps a region open that {@code peer} may still write to. It ends with the peer's entry, or when a new lane shows
     * that the peer has given up the old one.
     */
    void keep(long peer, Region region) {
        entries.stream().filter(entry -> entry.peer == peer).forEach(entry -> entry.kept.add(region));
    }

    /** A new lane has heard from {@code peer}, so what that wrote before has landed. */
    void heardFrom(long peer) {
        entries.stream().filter(entry -> entry.peer == peer).forEach(entry -> entry.kept.clear());
    }

    int size() {
        return entries.size();
    }

    private static final class Entry {
        final byte[] name;
        final long peer;
        final List<Region> kept = new ArrayList<>();
        int lanes = 1;

        Entry(byte[] name, long peer) {
            this.name = name;
            this.peer = peer;
        }
    }
}
