import contextlib
import json
import os
import socket
from pathlib import Path

import pytest
from support import PATIENCE, lines, numbers, rest, until

import tidegate
from tidegate._frames import Type

SECRET = "this is in the clear"


@pytest.mark.parametrize("asker", ["python", "java", "nobody"])
@pytest.mark.parametrize("listener", ["python", "java"])
def test_one_ends_wish_encrypts(command, relay, listener, asker):
    attrs = ["--attrs", "encrypt=always"] if asker == "java" else []
    encrypt = "always" if asker == "python" else "auto"
    between, event = relay(os.path.abspath("l.contact")), {"text": SECRET * 20_000}
    if listener == "java":
        Path("in.json").write_text(json.dumps(event))
        java = command("pub", "s", "in.json", "--contact-file", "l.contact", *attrs)
        with tidegate.subscribe("s", between.contact, encrypt=encrypt) as events:
            assert rest(events) == [event]
        java.exits()
    else:
        with tidegate.publish("s", contact_file="l.contact", encrypt=encrypt) as out:
            java = command("sub", "s", "--from", between.contact, *attrs)
            out.await_subscribers(1, PATIENCE)
            out.submit(event)
        assert json.loads(java.exits().out) == event
    assert len(between.heard) > len(event["text"])
    assert (SECRET.encode() in between.heard) == (asker == "nobody")


def test_a_wrong_key_fails_at_once_and_a_second_key_gets_in(command):
    Path("right.key").write_bytes(b"\xef\xbb\xbf right\r\n")
    Path("wrong.key").write_text("wrong")
    java = command("pub", "s", "--contact-file", "p.contact", TIDEGATE_KEY="right").write(lines(1), close=True)
    with pytest.raises(tidegate.TidegateError, match=r"different key.*wrong\.key"):
        tidegate.subscribe("s", "p.contact", key_file="wrong.key", connect_timeout="forever")
    with pytest.raises(tidegate.TidegateError, match="auth=none"):
        tidegate.subscribe("s", "p.contact", auth="none")
    with tidegate.subscribe("s", "p.contact", key_file="wrong.key", second_key_file="right.key") as events:
        assert numbers(rest(events)) == [0]
    java.exits()


def test_a_listener_keeps_out_a_wrong_key_and_a_fabric_and_goes_on(command):
    with tidegate.publish("s", contact_file="p.contact") as out:
        assert Path(".tidegate/key").stat().st_mode & 0o777 == 0o600
        out.submit({"n": 1})
        wrong = command("info", "p.contact", TIDEGATE_KEY="wrong")
        fabric = command("info", "p.contact", "--attrs", "transport=fabric")
        right = command("info", out.contact, "--json")
        assert "different key" in wrong.exits(1).err
        assert "transport=socket" in fabric.exits(1).err
        assert json.loads(right.exits().out)["streams"] == [{"name": "s", "format": "{n: long}"}]


def test_a_contact_file_is_not_taken_from_a_running_listener_or_from_data(command):
    Path("data.txt").write_text("results")
    with pytest.raises(tidegate.TidegateError, match="not a contact file"):
        tidegate.publish("s", contact_file="data.txt")
    with tidegate.publish("s", contact_file="run/p.contact"):
        with pytest.raises(tidegate.TidegateError, match="still running"):
            tidegate.publish("s", contact_file="run/p.contact")
        assert "still running" in command("sub", "s", "--contact-file", "run/p.contact").exits(1).err
    assert os.listdir("run") == []
    assert Path("data.txt").read_text() == "results"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_contact_file_may_be_saved_as_editors_do(encoding):
    with tidegate.publish("s", contact_file="p.contact") as out:
        Path("string").write_text(out.contact + "\r\n", encoding)
        Path("json").write_text(json.dumps(json.loads(Path("p.contact").read_text()) | {"x": None}, indent=2), encoding)
        with tidegate.subscribe("s", "string", Path("json")):
            out.await_subscribers(2, PATIENCE)


@pytest.mark.parametrize("address", ["unix:s.sock", "lo:0", "localhost:0"])
def test_java_reaches_each_kind_of_address(command, address):
    with tidegate.subscribe("s", address=address) as events:
        java = command("pub", "s", "--to", events.contact).write(lines(3), close=True)
        assert numbers(rest(events)) == [0, 1, 2]
    java.exits()
    assert not os.path.exists("s.sock")


def test_a_dial_that_fails_says_why():
    with pytest.raises(tidegate.DeadlineError, match=r"connect_timeout.*No such file"):
        tidegate.subscribe("s", "absent.contact", connect_timeout=1)
    with tidegate.publish("s") as out, pytest.raises(tidegate.TidegateError, match="stale"):
        tidegate.subscribe("s", f"tidegate:1+run={'0' * 32}+{out.contact.split('+')[-1]}")
    with tidegate.subscribe("other") as events, pytest.raises(tidegate.DeadlineError, match="nobody there subscribes"):
        tidegate.publish("s", events.contact, connect_timeout=1)


def test_a_caller_that_says_nothing_holds_up_nobody():
    with tidegate.publish("s") as out:
        host, port = out.contact.split("=")[-1].split(":")
        with socket.create_connection((host, port)), tidegate.subscribe("s", out.contact):
            out.await_subscribers(1, PATIENCE)


def test_heartbeats_keep_an_idle_link_and_a_stopped_peer_is_reported(command):
    java = command("pub", "s", "--contact-file", "p.contact", "--attrs", "peer-timeout=2s")
    with tidegate.subscribe("s", "p.contact", peer_timeout=2, redial_timeout=0) as events:
        with pytest.raises(tidegate.DeadlineError):
            events.next(3)
        java.write(lines(1))
        assert events.next(PATIENCE) == {"n": 0}
        java.stop()
        with pytest.raises(tidegate.PeerLostError, match="silent for 2 s"):
            events.next(PATIENCE)


@pytest.mark.parametrize(
    ("type", "payload"),
    [
        (Type.EVENTS, b"\xff" * 24),
        (Type.DATA, bytes(24)),
        (Type.OPEN, b"\1"),
        (Type.FORMAT, bytes(17)),
        (Type.END, b""),
    ],
)
def test_a_malformed_frame_ends_only_its_connection(type, payload):
    with tidegate.subscribe("s", publishers=2) as events:
        bad, good = (tidegate.publish("s", events.contact, redial_timeout=0) for _ in range(2))
        with bad._loop.lock:
            next(iter(bad._endpoint.links)).send(type, payload)
        with pytest.raises(tidegate.PeerLostError, match="protocol error"):
            events.next(PATIENCE)
        until(lambda: not bad.subscribers)
        with contextlib.suppress(tidegate.PeerLostError):  # It raises once it has given up on its subscriber.
            bad.close()
        with good:
            good.submit({"n": 1})
        assert events.next(PATIENCE) == {"n": 1}


def test_settings_come_from_the_variable_and_mistakes_are_named(monkeypatch):
    monkeypatch.setenv("TIDEGATE_ATTRS", 'fabric.provider=verbs, contact-file="a, b.contact", transport=fabric|socket')
    with tidegate.publish("s"):
        assert os.path.exists("a, b.contact")
    for text, cause in ("tls.trust=ca.pem", "tls.trust"), ("transport=fabric", "only the socket"), ("x", "column 1"):
        monkeypatch.setenv("TIDEGATE_ATTRS", text)
        with pytest.raises(ValueError, match=cause):
            tidegate.publish("s")
    monkeypatch.delenv("TIDEGATE_ATTRS")
    with pytest.raises(TypeError, match="the nearest is overflow"):
        tidegate.subscribe("s", overfow="latest")
    with pytest.raises(TypeError, match="no setting pull_rate"):
        tidegate.publish("s", pull_rate="1MB")
    with pytest.raises(ValueError, match="peer_timeout cannot be '10'"):
        tidegate.subscribe("s", peer_timeout="10")
