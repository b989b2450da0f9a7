/** Exchanges events with unmodified C EVPath programs, in pure Java. */
module io.tidegate.evpath {
    requires transitive io.tidegate;
    requires org.slf4j;

    exports io.tidegate.evpath;
}
