package io.tidegate.tests.failures;

import io.tidegate.fabric.nativecalls.Libc;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.JMException;
import javax.management.ObjectName;
import jnr.ffi.LibraryLoader;

/** The commands of a {@link TenantMain} that concern its process, and not its manager. */
final class Introspection {
    private static final int PR_SET_DUMPABLE = 4;
    private static volatile int[] target;

    public interface Prctl {
        int prctl(int option, long second, long third, long fourth, long fifth);
    }

    private Introspection() {}

    static Object answer(String[] words) throws IOException, JMException {
        return switch (words[0]) {
            case "heap" -> {
                System.gc();
                yield ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            }
            case "buffers" ->
                ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                        .filter(pool -> pool.getName().equals(words[1]))
                        .mapToLong(BufferPoolMXBean::getMemoryUsed)
                        .sum();
            case "instances" -> instances(words[1]);
            case "loadNative" -> Libc.unavailable().orElse("");
            case "forbidReads" ->
                LibraryLoader.create(Prctl.class)
                        .load(LibraryLoader.DEFAULT_LIBRARY)
                        .prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
            case "tryRead" -> tryRead(Integer.parseInt(words[1]));
            case "nullChecks" -> nullChecks(Integer.parseInt(words[1]));
            default -> throw new IllegalArgumentException("no command is named " + words[0]);
        };
    }

    /** Returns a size from one of the kernel's lists, such as {@code /proc/meminfo}, in bytes. */
    static long kernelFigure(Path list, String name) throws IOException {
        return Files.readAllLines(list).stream()
                .filter(line -> line.startsWith(name + ":"))
                .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
                .findFirst()
                .orElseThrow();
    }

    /** Counts the live objects of the classes whose names match. */
    private static long instances(String pattern) throws JMException {
        Object histogram = ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "gcClassHistogram",
                        new Object[] {null},
                        new String[] {String[].class.getName()});
        return histogram
                .toString()
                .lines()
                .map(line -> line.trim().split(" +"))
                .filter(columns -> columns.length > 3 && columns[3].matches(pattern))
                .mapToLong(columns -> Long.parseLong(columns[1]))
                .sum();
    }

    /** Asks for address 0, so it reads nothing, and the error tells whether it could have. */
    private static long tryRead(int pid) {
        ByteBuffer room = ByteBuffer.allocateDirect(1);
        long result = Libc.processVmRead(pid, Libc.addressOf(room), 0, 1);
        Reference.reachabilityFence(room);
        return result;
    }

    /** Compiled code finds a null by taking SIGSEGV. Returns how many it found. */
    private static int nullChecks(int nulls) {
        int[] some = {};
        int found = 0;
        for (int i = 1; i <= nulls * 1_000_000; i++) {
            target = i % 1_000_000 == 0 ? null : some;
            try {
                found += target.length;
            } catch (NullPointerException e) {
                found++;
            }
        }
        return found;
    }
}
