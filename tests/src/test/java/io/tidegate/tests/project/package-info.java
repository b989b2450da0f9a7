/** What holds of the project itself: its layers, and that its docs say what its code does. */
package io.tidegate.tests.project;
