package io.tidegate.fabric.testing;

import io.tidegate.fabric.nativecalls.FabricException;
import io.tidegate.fabric.nativecalls.Libfabric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** Decides whether a test marked {@link NeedsLibfabric} runs. */
public final class LibfabricCondition implements ExecutionCondition {
    /** Returns the library under test. */
    public static String library() {
        String named = System.getenv("TIDEGATE_LIBFABRIC");
        return named == null || named.isBlank() ? "libfabric.so.1" : named;
    }

    /** Returns the command that compiles C, against the headers beside the library under test if it has any. */
    public static List<String> compiler() {
        var command = new ArrayList<>(List.of("cc"));
        Path folder = Path.of(library()).getParent();
        if (folder != null && Files.exists(folder.resolveSibling("include/rdma/fabric.h"))) {
            command.add("-I" + folder.resolveSibling("include"));
        }
        return command;
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        boolean headers = AnnotationSupport.findAnnotation(context.getElement(), NeedsLibfabric.class)
                .map(NeedsLibfabric::headers)
                .orElse(false);
        String test = context.getRequiredTestClass().getSimpleName()
                + context.getTestMethod().map(method -> "." + method.getName()).orElse("");
        Optional<String> missing = missingLibrary().or(() -> headers ? missingHeaders() : Optional.empty());
        ConditionEvaluationResult result = decide(test, missing, "true".equals(System.getenv("CI")));
        if (result.isDisabled()) {
            // Maven counts skipped tests, but does not show their reasons.
            result.getReason().ifPresent(System.err::println);
        }
        return result;
    }

    static ConditionEvaluationResult decide(String test, Optional<String> missing, boolean ci) {
        if (missing.isEmpty()) {
            return ConditionEvaluationResult.enabled("libfabric is here");
        }
        if (ci) {
            throw new IllegalStateException(test + " may not be skipped under CI=true: " + missing.get());
        }
        return ConditionEvaluationResult.disabled(
                "Skipped " + test + ": " + missing.get() + ". scripts/test gets what is missing.");
    }

    private static Optional<String> missingLibrary() {
        try {
            Libfabric.load(library());
            return Optional.empty();
        } catch (FabricException e) {
            return Optional.of(e.getMessage());
        }
    }

    private static Optional<String> missingHeaders() {
        List<String> command = compiler();
        command.addAll(List.of("-fsyntax-only", "-include", "rdma/fabric.h", "-x", "c", "/dev/null"));
        try {
            Process compiler = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            boolean found = compiler.waitFor(60, TimeUnit.SECONDS) && compiler.exitValue() == 0;
            compiler.destroyForcibly();
            return found ? Optional.empty() : Optional.of("cc does not find libfabric's header rdma/fabric.h");
        } catch (IOException e) {
            return Optional.of("there is no C compiler named cc");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
