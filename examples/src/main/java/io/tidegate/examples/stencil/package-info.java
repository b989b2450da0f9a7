/** The ranks of a heat simulation exchange halos undisturbed, and in between an analysis and a viewer pull their field. */
@NullMarked
package io.tidegate.examples.stencil;

import org.jspecify.annotations.NullMarked;
