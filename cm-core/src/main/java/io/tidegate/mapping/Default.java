package io.tidegate.mapping;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The value that a component is read as when the sender lacks the field. A primitive also takes it in place of null.
 * It plays no part in sending.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Default {
    /**
     * {@return the value as text} Examples are {@code 0}, {@code true}, {@code PT5S}, an enum constant's name, and
     * {@code []} or <code>{}</code> for an empty collection or map.
     */
    String value();
}
