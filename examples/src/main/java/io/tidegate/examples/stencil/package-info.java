/** The ranks of a heat simulation exchange halos undisturbed, and stage their fields to one stager in between. */
@NullMarked
package io.tidegate.examples.stencil;

import org.jspecify.annotations.NullMarked;
