/**
 * One open connection: its link, its lifeline and the dispatch of its frames. Uses the loop, the wire layouts and the
 * opener, and knows channels only through two interfaces.
 */
@NullMarked
package io.tidegate.internal.connection;

import org.jspecify.annotations.NullMarked;
