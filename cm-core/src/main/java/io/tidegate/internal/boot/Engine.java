package io.tidegate.internal.boot;

import io.tidegate.attr.AttrList;
import java.util.ServiceLoader;

/** What implements the API. It is found as a service, so that dependencies run one way: from the engine to the API. */
public interface Engine {
    /** Returns a new manager. */
    Object open(AttrList settings);

    static Engine find() {
        return ServiceLoader.load(Engine.class, Engine.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "cm-core's META-INF/services files are missing; if jars are merged, merge those too"));
    }
}
