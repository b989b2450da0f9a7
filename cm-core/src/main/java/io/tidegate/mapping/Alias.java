package io.tidegate.mapping;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Other names under which a record component, an enum constant or a variant of a sealed interface is read. It is always
 * sent under its own name.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.RECORD_COMPONENT, ElementType.FIELD, ElementType.TYPE})
public @interface Alias {
    /** {@return the other names} Of several fields that were sent, the own name wins, and then the earliest here. */
    String[] value();
}
