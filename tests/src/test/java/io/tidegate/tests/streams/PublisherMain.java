package io.tidegate.tests.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Child;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A publisher alone in its JVM, so that its threads and memory can be measured. Its arguments are its settings, its
 * number of streams, and their {@link Cargo}. It prints its contact, and then answers each command with its {@link Usage}.
 */
final class PublisherMain {
    /** What it can do to each stream. */
    enum Command {
        NOTHING,
        SUBMIT_ONE,
        FILL,
        AWAIT_HANDLED
    }

    /** Memory is in bytes, after a collection. */
    record Usage(long connections, long threads, long heap, long direct, long mapped) {
        static final String PREFIX = "usage ";

        static Usage after(Command command, Child publisher) {
            long[] parts = Stream.of(
                            publisher.writeLine(command.name()).awaitOut(PREFIX).split(" "))
                    .skip(1)
                    .mapToLong(Long::parseLong)
                    .toArray();
            return new Usage(parts[0], parts[1], parts[2], parts[3], parts[4]);
        }
    }

    private PublisherMain() {}

    public static void main(String[] arguments) throws IOException {
        try (var manager = ConnectionManager.open(AttrList.parse(arguments[0]))) {
            List<Source> sources = IntStream.range(0, Integer.parseInt(arguments[1]))
                    .mapToObj(i -> new Source(manager, Source.STREAM + i, Cargo.valueOf(arguments[2]), ""))
                    .toList();
            System.out.println(manager.listen());
            var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line; (line = commands.readLine()) != null; ) {
                switch (Command.valueOf(line)) {
                    case NOTHING -> {}
                    case SUBMIT_ONE -> sources.forEach(source -> source.submit(1));
                    case FILL -> sources.forEach(Source::fill);
                    case AWAIT_HANDLED -> sources.forEach(Source::awaitHandled);
                }
                System.gc();
                System.out.printf(
                        Locale.ROOT,
                        "%s%d %d %d %d %d%n",
                        Usage.PREFIX,
                        manager.connections().size(),
                        ManagementFactory.getThreadMXBean().getThreadCount(),
                        liveHeap(),
                        pool("direct"),
                        pool("mapped"));
            }
            sources.forEach(source -> source.publication.end());
        }
    }

    /** The heap in use now would also count the buffers that threads have just taken to allocate from. */
    private static long liveHeap() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .map(pool -> pool.getCollectionUsage())
                .filter(Objects::nonNull)
                .mapToLong(usage -> usage.getUsed())
                .sum();
    }

    private static long pool(String name) {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals(name))
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }
}
