/** The manager, which finds the plugins, puts the other parts together and takes them apart. Uses all of them. */
@NullMarked
package io.tidegate.internal.manager;

import org.jspecify.annotations.NullMarked;
