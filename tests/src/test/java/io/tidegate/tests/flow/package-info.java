/** The Flow adapters between real managers, and under the Reactive Streams TCK. */
package io.tidegate.tests.flow;
