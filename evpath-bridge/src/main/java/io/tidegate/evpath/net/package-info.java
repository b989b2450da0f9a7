/** The sockets of both directions, and what is done with the frames on them. It uses all the other internal packages. */
@NullMarked
package io.tidegate.evpath.net;

import org.jspecify.annotations.NullMarked;
