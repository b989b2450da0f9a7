/**
 * Every native call and struct layout, for 64-bit Linux, and no policy. It uses JNR-FFI, and nothing else
 * of Tidegate.
 */
@NullMarked
package io.tidegate.fabric.nativecalls;

import org.jspecify.annotations.NullMarked;
