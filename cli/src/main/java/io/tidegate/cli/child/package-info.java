/** Child processes of a command, seen from both sides, which never outlive it. Uses {@code base}. */
@NullMarked
package io.tidegate.cli.child;

import org.jspecify.annotations.NullMarked;
