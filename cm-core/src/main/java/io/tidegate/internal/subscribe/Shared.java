package io.tidegate.internal.subscribe;

import io.tidegate.internal.connection.Connections;
import io.tidegate.internal.loop.Loop;
import io.tidegate.internal.notice.Notices;
import io.tidegate.internal.pull.Pulls;
import io.tidegate.internal.wire.PagePool;

/** What all subscriptions of a manager use. */
record Shared(
        Loop loop,
        Connections connections,
        Reservations reservations,
        Pulls pulls,
        PagePool pages,
        DeliveryPool delivery,
        AckTimer acks,
        Notices notices) {}
