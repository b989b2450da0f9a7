/** Micrometer meters for a manager's streams, subscribers and pulls. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Micrometer has only a name in its manifest
module io.tidegate.micrometer {
    requires transitive io.tidegate;
    requires transitive micrometer.core;

    exports io.tidegate.micrometer;
}
