/** Stones between real managers. */
package io.tidegate.tests.stones;
