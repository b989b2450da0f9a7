/** The product on verbs. These run in the guest that {@code ./scripts/test --rdma} makes, and nowhere else. */
package io.tidegate.tests.rdma;
