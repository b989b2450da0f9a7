/** Makes untrusted text and floods of failures fit for messages and logs. It uses only the exceptions of the API. */
@NullMarked
package io.tidegate.internal.text;

import org.jspecify.annotations.NullMarked;
