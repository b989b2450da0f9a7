/** Finding publishers: in a folder, added later, and in the same manager. */
@NullMarked
package io.tidegate.tests.discovery;

import org.jspecify.annotations.NullMarked;
