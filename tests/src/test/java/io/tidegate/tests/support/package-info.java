/** What the multi-process tests share. It uses the JDK and the test libraries, and nothing of Tidegate. */
package io.tidegate.tests.support;
