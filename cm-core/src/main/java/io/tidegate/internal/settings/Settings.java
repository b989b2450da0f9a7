package io.tidegate.internal.settings;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.handshake.HandshakeKeys;
import io.tidegate.schedule.Schedule;
import io.tidegate.spi.Plugin;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Checks settings, and layers them: the call's over the manager's over the environment's. Immutable. */
public final class Settings {
    private static final String VARIABLE = "TIDEGATE_ATTRS";

    private final List<Key<?>> known = new ArrayList<>();
    private final AttrList manager;

    public Settings(AttrList given, List<? extends Plugin> plugins) {
        known.addAll(Keys.ALL);
        known.addAll(HandshakeKeys.ALL);
        known.addAll(Schedule.KEYS);
        plugins.forEach(plugin -> known.addAll(plugin.keys()));
        given.validate(known);
        manager = environment().merge(given);
    }

    public AttrList ofManager() {
        return manager;
    }

    /** Returns the settings of one call. One that only a whole manager can have is an error, lest it be ignored. */
    public AttrList of(AttrList call) {
        call.validate(known);
        Stream.concat(Keys.MANAGER_ONLY.stream(), Schedule.KEYS.stream())
                .filter(call::has)
                .findFirst()
                .ifPresent(key -> {
                    throw new AttrException(
                            key.name() + " is a setting of the whole manager; give it to" + " ConnectionManager.open");
                });
        return manager.merge(call);
    }

    private AttrList environment() {
        try {
            AttrList fromEnvironment = AttrList.parse(Objects.requireNonNullElse(System.getenv(VARIABLE), ""));
            fromEnvironment.validate(known);
            return fromEnvironment;
        } catch (AttrException e) {
            throw new AttrException("in " + VARIABLE + ": " + e.getMessage());
        }
    }
}
