package io.tidegate.cli.stage;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** What is to be sent: the roots, less what the filters exclude, and of that what is {@code chosen}. */
record Sources(List<Walk.Root> roots, Filters filters, Predicate<Path> chosen) {
    Sources only(Set<Path> paths) {
        return new Sources(roots, filters, paths::contains);
    }
}
