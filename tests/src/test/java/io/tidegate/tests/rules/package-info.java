/**
 * The rules of delivery as a program meets them: what is handled, whose place is held, and what is reported. Each set of
 * checks runs with real managers, on sockets and on {@code local}.
 */
package io.tidegate.tests.rules;
