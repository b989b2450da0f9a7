package io.tidegate.fabric.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks tests that need libfabric, and tags them {@code libfabric}. Where it is missing they are skipped with a message
 * that names the test and the cause; under {@code CI=true} they fail.
 */
@Inherited
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Tag("libfabric")
@ExtendWith(LibfabricCondition.class)
public @interface NeedsLibfabric {
    /** Whether the test also needs libfabric's headers and a C compiler. */
    boolean headers() default false;
}
