"""The failures that a program sees, and the log of those that no wait reports."""

import logging

log = logging.getLogger("tidegate")


class TidegateError(Exception):
    """A failure of a stream or a connection."""


class PeerLostError(TidegateError):
    """A peer died, stayed away, or left without ending its stream."""


class DeadlineError(TidegateError, TimeoutError):
    """A wait ran out of time."""


class FormatError(TidegateError):
    """An event, a filter or a step does not fit."""


class HandlerError(TidegateError):
    """A subscriber got an event, and failed to handle it."""


class WithdrawnError(TidegateError):
    """A writer has taken back the step that was being read."""


class ClosedError(TidegateError):
    """What was used is closed."""


class ProtocolError(TidegateError):
    """A peer sent what the protocol does not allow. It ends that connection."""


def printable(text: object) -> str:
    """Returns a peer's text, cut short and with no character that could steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text)[:512])
