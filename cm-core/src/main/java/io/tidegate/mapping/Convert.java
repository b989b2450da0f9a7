package io.tidegate.mapping;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Sends a class that events cannot hold as one that they can. A converter applies wherever its class appears in the
 * component's type, so also to the elements of a list.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Convert {
    /** {@return the converters, each with a constructor that takes nothing} */
    Class<? extends Converter<?, ?>>[] value();
}
