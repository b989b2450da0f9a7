package io.tidegate.tests.rules;

/** The three ways of taking events. */
enum Mode {
    HANDLER,
    INLINE,
    NEXT
}
