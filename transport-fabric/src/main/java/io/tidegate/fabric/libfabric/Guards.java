package io.tidegate.fabric.libfabric;

import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Region;
import io.tidegate.fabric.provider.Guard;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The words by which a port's lanes show that they are open. Guarded by the port's lock.
 *
 * <p>A guard is meant to be read after its lane has closed, and a read of a closed region crashes opx and succeeds on
 * shm, with stale bytes. So the words lie in pages that stay registered for as long as the port.
 */
final class Guards {
    private static final int PAGE_BYTES = 4096;

    private final Registrations registrations;
    private final ArrayDeque<Word> free = new ArrayDeque<>();

    /** The first page is registered at once, so that a port's registrations do not depend on its past. */
    Guards(Registrations registrations) throws FabricException {
        this.registrations = registrations;
        addPage();
    }

    /** Returns a word with a new value, which a late reader of its last lane cannot take for its own. */
    Word acquire() throws FabricException {
        if (free.isEmpty()) {
            addPage();
        }
        Word word = free.remove();
        word.page.putLong(word.offset, ThreadLocalRandom.current().nextLong() | 1);
        return word;
    }

    private void addPage() throws FabricException {
        ByteBuffer page = ByteBuffer.allocateDirect(PAGE_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        Region region = registrations.registerOwn(page, Region.Use.EXPOSED);
        for (int offset = 0; offset < PAGE_BYTES; offset += Long.BYTES) {
            free.add(new Word(page, region, offset));
        }
    }

    /** One lane's word. */
    final class Word {
        private final ByteBuffer page;
        private final Region region;
        private final int offset;

        private Word(ByteBuffer page, Region region, int offset) {
            this.page = page;
            this.region = region;
            this.offset = offset;
        }

        Guard guard() {
            return new Guard(region.remoteAddress() + offset, region.key(), page.getLong(offset));
        }

        /** The lane has closed. Called once. */
        void revoke() {
            page.putLong(offset, 0);
            free.add(this);
        }
    }
}
