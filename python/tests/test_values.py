import datetime as dt
import json
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from support import PATIENCE, rest

import tidegate
from tidegate._decoder import Decoder
from tidegate._encoder import encode

EVERYTHING = {
    "numbers": dict(
        zip([*"zbscilfd", "box", "none"], [True, -1, -2, "é", -3, -(2**63), 0.5, 0.1, 7, None], strict=True)
    ),
    "text": "Zürich \U0001f30a \ud800",
    "colour": "RED",
    "at": np.datetime64("1969-12-31T23:59:59.000000001"),
    "took": np.timedelta64(-1500, "ns"),
    "id": uuid.UUID("f81d4fae-7dec-11d0-a765-00a0c91e6bf6"),
    "big": -(2**100),
    "price": Decimal("123456789012345678901234567890.50"),
    "cells": np.array([0.5, -1.5]),
    "bytes": np.array([1, -2], np.int8),
    "words": ["a", None],
    "names": {1: "one"},
    "market": {"Cancel": {"order": 7}},
    "tree": {"value": 1, "children": [{"value": 2, "children": []}]},
    "block": np.array([1, 2, 255], np.uint8),
}
ATTRIBUTES = {"rank": 3, "unit": "K", "origin": {"racks": [1.5, True]}}


def there_and_back(value):
    format, data, blocks = encode({"x": value})
    return Decoder(format).decode(data, blocks)["x"]


def test_every_type_of_a_java_record_arrives_exactly(peer):
    with tidegate.subscribe("s", contact_file="peer.contact") as events:
        java = peer("send-everything")
        event = events.next(PATIENCE)
        assert repr(event) == repr(EVERYTHING)
        assert events.info.attributes == ATTRIBUTES
        assert event["cells"].flags.aligned and event["cells"].flags.writeable
        assert rest(events) == []
    java.exits()


def test_a_java_record_reads_every_type_from_a_dict(peer):
    with tidegate.publish("s", contact_file="peer.contact") as out:
        java = peer("check-everything")
        out.await_subscribers(1, PATIENCE)
        out.submit(EVERYTHING, ATTRIBUTES)
    assert java.exits().out == "rank=3, unit=K, origin={racks=1.5|true}\n"


def test_json_of_any_shape_passes_through_python_unchanged(command):
    objects = [
        {},
        {"": None, "mixed": [1, "a", None, [2.5], {"k": True}], "empty": [], "nested": {"in": {}}},
        {"rows": [{"a": 1}, {"a": 2}], "ragged": [{"a": [1]}, {"b": [1.5]}], "huge": 10**30, "holes": [1, None]},
        {"texts": [["a"], ["b", "c"]], "flags": [True, False], "long": "x" * 200_000},
    ]
    text = "".join(json.dumps(it, separators=(",", ":")) + "\n" for it in objects)
    Path("in.jsonl").write_text(text)
    source = command("pub", "s", "in.jsonl", "--contact-file", "a.contact")
    sink = command("sub", "s", "--contact-file", "b.contact")
    with tidegate.subscribe("s", "a.contact") as events, tidegate.publish("s", "b.contact") as out:
        for event in rest(events):
            out.submit(event)
    assert sink.exits().out == text
    source.exits()


def test_a_time_that_numpy_cannot_hold_fails_only_its_event_and_at_both_ends(peer):
    with tidegate.subscribe("s", contact_file="peer.contact") as events:
        java = peer("send-times")
        with pytest.raises(tidegate.FormatError, match=r"event 1 .* numpy has no type"):
            events.next(PATIENCE)
        assert (rest(events), events.info.missed) == ([{"at": np.datetime64("9999-12-31")}], 1)
    assert "numpy has no type" in java.exits(1).err


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        (dt.datetime(2030, 1, 1, 1, tzinfo=dt.timezone(dt.timedelta(hours=1))), np.datetime64("2030-01-01", "ns")),
        (np.datetime64("3000-01"), np.datetime64("3000-01-01", "us")),
        (dt.datetime(2030, 1, 1, 12, 30), "2030-01-01T12:30:00"),
        (dt.timedelta(days=-1, microseconds=1), np.timedelta64(-86399999999000, "ns")),
        (np.arange(6, dtype=">i4")[::2], np.array([0, 2, 4], np.int32)),
        (np.float32(0.1), float(np.float32(0.1))),
        (np.uint64(2**64 - 1), 2**64 - 1),
        (np.array(5), 5),
        (np.array([65535], np.uint16), np.array([65535], np.int32)),
        (np.bool_(True), True),
        ([1, 2], np.array([1, 2])),
        ((1, 2.5), [1, 2.5]),
        ("\ud83c\udf0a", "\U0001f30a"),
        ([None, b"\1"], [None, np.array([1], np.int8)]),
    ],
)
def test_values_keep_their_meaning(sent, read):
    assert repr(there_and_back(sent)) == repr(read)


def circular():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (1j, "no complex"),
        (np.zeros((2, 2)), "ravel"),
        (np.zeros(2, np.uint64), "uint64"),
        ([{"c": np.zeros(1, np.uint8), "n": n} for n in (1, None)], "no block"),
        (np.ma.array([1], mask=[True]), "mask"),
        (Decimal("NaN"), "not finite"),
        (np.datetime64("NaT", "s"), "no whole number"),
        ({1: 1, "a": 2}, "keys"),
        ([1, uuid.uuid4()], "several types"),
        (circular(), "nested"),
    ],
)
def test_what_cannot_be_sent_is_refused_with_its_field(value, cause):
    with pytest.raises(tidegate.FormatError, match=rf"'a\.b' cannot be sent: .*{cause}"):
        encode({"a": {"b": value}})


def test_an_attribute_that_a_peer_would_refuse_is_not_sent():
    with tidegate.publish("s") as out, pytest.raises(ValueError, match="finite"):
        out.submit({}, {"fill": float("nan")})


def test_a_format_that_a_peer_would_refuse_is_not_sent():
    with tidegate.publish("s") as out, pytest.raises(tidegate.FormatError, match="16384 fields"):
        out.submit({str(n): n for n in range(16_385)})
