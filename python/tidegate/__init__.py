"""Publish and subscribe to Tidegate streams, over sockets.

with tidegate.subscribe("readings", "run/sim.contact") as events:
    for event in events:
        print(event["value"])
"""

from tidegate import arrays
from tidegate._errors import (
    ClosedError,
    DeadlineError,
    FormatError,
    HandlerError,
    PeerLostError,
    TidegateError,
    WithdrawnError,
)
from tidegate._publication import Publication, publish
from tidegate._subscription import EventInfo, Receipt, Subscription, subscribe

__all__ = [
    "ClosedError",
    "DeadlineError",
    "EventInfo",
    "FormatError",
    "HandlerError",
    "PeerLostError",
    "Publication",
    "Receipt",
    "Subscription",
    "TidegateError",
    "WithdrawnError",
    "arrays",
    "publish",
    "subscribe",
]
