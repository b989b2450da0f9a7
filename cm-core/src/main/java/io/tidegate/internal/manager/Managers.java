package io.tidegate.internal.manager;

import io.tidegate.attr.AttrList;
import io.tidegate.internal.boot.Engine;

/** Opens managers for {@link io.tidegate.ConnectionManager#open}. Any thread may call it. */
public final class Managers implements Engine {
    @Override
    public Object open(AttrList settings) {
        return Manager.open(settings);
    }
}
