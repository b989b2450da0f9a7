/** Request and reply, and tasks, between real managers. */
package io.tidegate.tests.requests;
