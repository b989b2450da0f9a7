/**
 * Exchanges events with C EVPath programs: an {@link io.tidegate.evpath.EvpathListener} receives, and an {@link
 * io.tidegate.evpath.EvpathBridge} sends. EVPath's protocol has no authentication and no acknowledgements.
 */
@NullMarked
package io.tidegate.evpath;

import org.jspecify.annotations.NullMarked;
