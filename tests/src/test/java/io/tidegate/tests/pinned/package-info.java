/** What earlier releases sent and wrote, read by today's code. The recordings are never made again or edited. */
package io.tidegate.tests.pinned;
