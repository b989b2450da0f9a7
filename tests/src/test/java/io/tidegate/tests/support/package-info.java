/** What the tests share: processes, managers, relays and checkable events. Of Tidegate it uses the public API. */
package io.tidegate.tests.support;
