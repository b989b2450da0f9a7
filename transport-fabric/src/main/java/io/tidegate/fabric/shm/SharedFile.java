package io.tidegate.fabric.shm;

import java.nio.ByteBuffer;
import java.nio.file.attribute.UserPrincipal;

/**
 * A mapped file of the shared folder.
 *
 * @param name its name, which may have been unlinked
 * @param memory all of it
 * @param user who owns it
 */
public record SharedFile(SharedName name, ByteBuffer memory, UserPrincipal user) {}
