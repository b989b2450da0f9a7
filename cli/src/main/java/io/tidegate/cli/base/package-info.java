/** What every command shares: options, standard streams, exit statuses and the life of its manager. Uses no command. */
@NullMarked
package io.tidegate.cli.base;

import org.jspecify.annotations.NullMarked;
