/** Datagrams, multicast and rails, mostly between test hosts. */
package io.tidegate.tests.links;
