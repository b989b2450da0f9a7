package io.tidegate.tests.streams;

/** Which end of a stream opens the connection. */
enum Dialler {
    PUBLISHER,
    SUBSCRIBER
}
