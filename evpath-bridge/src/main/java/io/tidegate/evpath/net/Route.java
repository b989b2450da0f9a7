package io.tidegate.evpath.net;

import io.tidegate.attr.AttrList;
import io.tidegate.stone.Sink;

/**
 * Which records a handler takes, and as what.
 *
 * @param pattern what their attributes must hold
 */
public record Route<T>(AttrList pattern, Class<T> type, Sink.WithAttributes<? super T> handler) {}
