/** Makes untrusted text fit for messages and logs. It uses only the JDK. */
@NullMarked
package io.tidegate.internal.text;

import org.jspecify.annotations.NullMarked;
