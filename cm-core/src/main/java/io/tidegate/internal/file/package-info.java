/** Files that belong to a running process. It uses nothing else of Tidegate. */
@NullMarked
package io.tidegate.internal.file;

import org.jspecify.annotations.NullMarked;
