package io.tidegate.tests.fuzz;

/** What Jazzer calls, in a JVM of its own. Its one argument is the class of a {@link Target}. */
public final class Fuzzer {
    private static Target target;

    private Fuzzer() {}

    public static void fuzzerInitialize(String[] arguments) throws ReflectiveOperationException {
        target = (Target) Class.forName(arguments[0]).getConstructor().newInstance();
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        target.take(input);
    }

    public static void fuzzerTearDown() throws Exception {
        target.close();
    }
}
