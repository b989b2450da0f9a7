package io.tidegate.fabric.libfabric;

import static io.tidegate.fabric.nativecalls.OperationPoster.CONTEXT_BYTES;

import io.tidegate.fabric.nativecalls.Libc;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives each operation in flight the native context that FI_CONTEXT and FI_CONTEXT2 ask for, and finds the operation
 * again by it. It grows, so that operations stuck on one peer leave others theirs. Guarded by the port's lock.
 */
final class Contexts {
    private static final int PER_PAGE = 1024;

    private final List<Page> pages = new ArrayList<>();
    private final ArrayDeque<Context> free = new ArrayDeque<>();

    long acquire(Operation operation) {
        if (free.isEmpty()) {
            var page = new Page();
            pages.add(page);
            free.addAll(List.of(page.contexts));
        }
        Context context = free.pop();
        context.operation = operation;
        return context.address;
    }

    /** Frees a context and returns its operation; or null if the address is not that of one in use. */
    @Nullable
    Operation release(long address) {
        for (int i = 0; i < pages.size(); i++) {
            Page page = pages.get(i);
            long offset = address - page.address;
            if (offset >= 0 && offset < page.memory.capacity() && offset % CONTEXT_BYTES == 0) {
                Context context = page.contexts[(int) (offset / CONTEXT_BYTES)];
                Operation operation = context.operation;
                if (operation != null) {
                    context.operation = null;
                    free.push(context);
                }
                return operation;
            }
        }
        return null;
    }

    private static final class Context {
        final long address;

        @Nullable
        Operation operation;

        Context(long address) {
            this.address = address;
        }
    }

    private static final class Page {
        final ByteBuffer memory = ByteBuffer.allocateDirect(PER_PAGE * CONTEXT_BYTES);
        final long address = Libc.addressOf(memory);
        final Context[] contexts = new Context[PER_PAGE];

        Page() {
            for (int i = 0; i < PER_PAGE; i++) {
                contexts[i] = new Context(address + (long) i * CONTEXT_BYTES);
            }
        }
    }
}
