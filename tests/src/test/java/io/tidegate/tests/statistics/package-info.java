/** Statistics: in the API, from a peer, and over JMX. */
package io.tidegate.tests.statistics;
