/** What happens when peers, memory and the environment fail. */
package io.tidegate.tests.failures;
