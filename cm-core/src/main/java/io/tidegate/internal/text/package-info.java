/** Makes untrusted text fit for messages and logs. It uses nothing else. */
@NullMarked
package io.tidegate.internal.text;

import org.jspecify.annotations.NullMarked;
