/** What a caller without the key can and cannot do to managers that these tests start on loopback. */
package io.tidegate.tests.security;
