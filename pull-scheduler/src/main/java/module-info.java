/** Decides which chunk may be pulled now, and when to ask again. */
@SuppressWarnings("module") // The core is compiled after this module, so javac cannot find it yet.
module io.tidegate.schedule {
    requires static transitive org.jspecify;
    requires transitive io.tidegate.attr;

    exports io.tidegate.schedule to
            io.tidegate;
}
