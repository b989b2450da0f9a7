"""The recorded conversation that the Java side is held to as well."""

import numpy as np
from support import ROOT

from tidegate._bytes import pack_attributes, unpack_attributes
from tidegate._decoder import Decoder
from tidegate._frames import Frame, Type, unpack_header, unpack_record
from tidegate._handshake import derive, seal

PINNED = ROOT / "tests/src/test/resources/pinned"
PIECES = [line.split() for line in (PINNED / "wire-2/conversation.txt").read_text().splitlines()]


def pieces(end, kind):
    return [bytes.fromhex(data) for sender, what, data in PIECES if (sender, what) == (end.upper(), kind)]


def frames(end, type=None):
    found = []
    for data in pieces(end, "FRAME"):
        *head, length = unpack_header(data, 0)
        found.append(Frame(*head, data[8 : 8 + length]))
    return [frame for frame in found if type in (None, frame.type)]


def test_the_recorded_key_and_greetings_give_the_recorded_proofs_and_macs():
    key = (PINNED / "1/key").read_bytes().strip()
    greetings = pieces("dialler", "GREETING")[0] + pieces("listener", "GREETING")[0]
    for end, types in ("dialler", ["hello", "propose", "confirm"]), ("listener", ["hello", "answer"]):
        assert pieces(end, "PROOF") == [derive(key, f"{end} proof", greetings)]
        for number, (message, type) in enumerate(zip(pieces(end, "MESSAGE"), types, strict=True)):
            body = message[4:-32]
            assert message[-32:] == seal(derive(key, f"{end} messages", greetings), number, body)
            assert unpack_attributes(body)["type"] == type
            assert pack_attributes(unpack_attributes(body)) == body


def test_frames_have_the_recorded_numbers_and_bytes():
    recorded = dict(line.split() for line in (PINNED / "wire-2/frame-types.txt").read_text().splitlines())
    shared = recorded.keys() & Type.__members__.keys()
    assert len(shared) > 25
    assert {name: int(recorded[name]) for name in shared} == {name: Type[name] for name in shared}
    for end in "dialler", "listener":
        for frame, data in zip(frames(end), pieces(end, "FRAME"), strict=True):
            assert len(frame.pack()) == len(data)
            assert data.startswith(frame.pack()[: 8 + len(frame.payload)])


def test_the_recorded_events_decode_and_pack_again():
    decoder = Decoder(frames("dialler", Type.FORMAT)[0].payload[16:])
    payload, records = b"".join(frame.payload for frame in frames("dialler", Type.EVENTS)), []
    while payload:
        record, room = unpack_record(payload, 0)
        assert record.pack() == payload[:room]
        records.append(record)
        payload = payload[room:]
    first, second = (list(decoder.decode(record.rest, []).values()) for record in records)
    assert isinstance(first.pop(1), np.datetime64)
    assert first[:2] + first[3:] == ["Zürich", 21.5, {"ticks": 1 << 40}, []]
    assert list(first[2].values()) == [-2, True]
    assert second == [None, None, -0.25, None, {}, []]
    assert unpack_attributes(records[0].attributes)["origin"]["rack"] == "r4"
