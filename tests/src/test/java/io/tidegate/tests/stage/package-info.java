/** {@code tidegate stage}, as real processes on real files. */
package io.tidegate.tests.stage;
