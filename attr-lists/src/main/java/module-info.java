/** Immutable typed attribute lists. */
module io.tidegate.attr {
    requires static transitive org.jspecify;
    requires com.fasterxml.jackson.core;

    exports io.tidegate.attr;
}
