/**
 * Files in the shared-memory folder: making them with their pages reserved, mapping a peer's, and sweeping up after
 * killed processes. Plain Java, with no native call.
 */
@NullMarked
package io.tidegate.fabric.shm;

import org.jspecify.annotations.NullMarked;
