package io.tidegate.benchmarks.fabric;

/** The libfabric that Tidegate loads by default. */
final class Library {
    private Library() {}

    static String name() {
        String named = System.getenv("TIDEGATE_LIBFABRIC");
        return named == null || named.isBlank() ? "libfabric.so.1" : named;
    }
}
