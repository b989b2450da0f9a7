/** Whole steps of arrays, from many writers to many readers. */
module io.tidegate.arrays {
    requires transitive io.tidegate;
    requires com.fasterxml.jackson.core;

    exports io.tidegate.arrays;

    opens io.tidegate.arrays to
            io.tidegate;
}
