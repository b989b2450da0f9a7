"""A publisher in Python. Its subscribers are in Java, unless the test must steer one."""

import json
import signal

import numpy as np
import pytest
from support import PATIENCE, lines, numbers, rest, until

import tidegate


def test_a_listener_serves_several_subscribers_beyond_their_credit(command):
    with tidegate.publish("a.s", contact_file="p.contact") as out:
        java = [command("sub", name, "--from", "p.contact", "--attrs", "queue=8KiB") for name in ("a.s", "a.*")]
        out.await_subscribers(2, PATIENCE)
        assert [out.submit({"n": n}) for n in range(20_000)][-1] == 20_000
        out.await_handled(timeout=PATIENCE)
    assert [it.exits().out for it in java] == [lines(20_000)] * 2


@pytest.mark.parametrize("attrs", ["", "piggyback-limit=0", "pull.period=50ms, pull.windows=0ms..40ms"])
def test_blocks_are_copied_at_submit_and_pulled_whole(peer, attrs):
    sizes = [(0, 0), (3, 1), (3, 20_000), (1_000_001, 1), (1_000_001, 20_000), (0, 20_000)]
    with tidegate.publish("s", contact_file="peer.contact", memory_send="10MB") as out:
        java = peer("check-bulk", TIDEGATE_ATTRS=attrs)
        out.await_subscribers(1, PATIENCE)
        for number, (longs, values) in enumerate(sizes):
            cells = np.arange(number, number + longs)
            out.submit({"number": number, "cells": cells.view(np.uint8), "values": np.zeros(values)})
            cells[:] = 0
    assert java.exits().out == "".join(f"{n} {longs} {values}\n" for n, (longs, values) in enumerate(sizes))


def test_wait_for_holds_the_first_event_until_the_subscribers_have_come(command):
    with tidegate.publish("s", contact_file="p.contact", wait_for="other:5|s:1") as out:
        java = command("sub", "s", "--from", "p.contact")
        out.submit({"n": 0})
    assert java.exits().out == lines(1)


def test_a_listing_gives_the_origin_of_the_events_and_the_last_sequence(peer):
    with tidegate.publish("s", contact_file="peer.contact") as out:
        out.submit({"value": 1})
        java = peer("check-listing")
        out.await_subscribers(1, PATIENCE)
        out.submit({"value": 2})
    assert java.exits().out == "1 true\n"


def test_a_short_run_that_succeeds_warns_of_nothing(command, caplog):
    java = command("sub", "s", "--contact-file", "s.contact")
    with tidegate.publish("s", "s.contact") as out:
        out.submit({"n": 0})
    assert (java.exits().out, caplog.text) == (lines(1), "")


def test_an_interrupt_while_decoding_loses_nothing_and_close_may_come_from_a_signal_handler():
    monkeypatch = pytest.MonkeyPatch()

    def interrupt(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    with tidegate.publish("s") as out, tidegate.subscribe("s", out.contact) as events:
        out.submit({"n": 0})
        monkeypatch.setattr("tidegate._subscription._parts", interrupt)
        with pytest.raises(KeyboardInterrupt):
            events.next(PATIENCE)
        assert events.next(PATIENCE) == {"n": 0}
        with events._loop.lock:  # A handler may run at any point of `next`.
            events.close()


def test_an_exception_leaves_the_stream_unended(command):
    java = command("sub", "s", "--contact-file", "s.contact")
    with pytest.raises(ZeroDivisionError), tidegate.publish("s", "s.contact") as out:
        out.submit({"n": 0})
        raise ZeroDivisionError
    assert (java.exits(1).out, "without ending" in java.err) == (lines(1), True)


def test_a_program_that_forgets_to_close_still_delivers(python):
    with tidegate.subscribe("s") as events:
        program = "out = tidegate.publish('s', sys.argv[1])\nfor n in range(9999): out.submit({'n': n})\nout.end()"
        child = python(program, events.contact)
        assert numbers(rest(events)) == list(range(9999))
    assert child.exits().err == ""


def test_ctrl_c_ends_a_waiting_program_and_removes_its_contact_file(python, tmp_path):
    program = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
with tidegate.publish("s", contact_file="p.contact") as out:
    print("waiting", flush=True)
    out.await_subscribers()"""
    child = python(program)
    child.await_out("waiting")
    child.process.send_signal(signal.SIGINT)
    child.exits(-signal.SIGINT)
    assert not (tmp_path / "p.contact").exists()


def test_a_killed_subscribers_place_goes_to_its_namesake(command):
    with tidegate.publish("s", contact_file="p.contact") as out:
        first = command("sub", "s", "--from", "p.contact", "--name", "me")
        out.await_subscribers(1, PATIENCE)
        out.await_handled(out.submit({"n": 0}), PATIENCE)
        first.stop()
        out.submit({"n": 1})
        first.kill()
        until(lambda: not out.subscribers)
        out.submit({"n": 2})
        second = command("sub", "s", "--from", "p.contact", "--name", "me")
    assert (first.out, second.exits().out) == (lines(1), lines(2, 1))
    assert "got 1 event" in second.err


@pytest.mark.parametrize("size", [10, 300_000])
def test_a_dialling_publisher_redials_and_loses_nothing(command, relay, tmp_path, size):
    java, between = command("sub", "s", "--contact-file", "s.contact"), relay(str(tmp_path / "s.contact"))
    with tidegate.publish("s", between.contact, delivery="at-least-once") as out:
        for n in range(60):
            out.submit({"n": n, "pad": "x" * size})
            if n % 20 == 10:
                out.await_handled(n - 5, PATIENCE)
                between.cut()
    assert list(dict.fromkeys(numbers(map(json.loads, java.exits().out.splitlines())))) == list(range(60))


def test_events_that_nobody_comes_for_are_reported_and_a_late_namesake_is_told():
    with tidegate.publish("s", redial_timeout=0.1) as out:
        with tidegate.subscribe("s", out.contact, subscriber="me"):
            out.await_subscribers(1, PATIENCE)
            for n in range(3):
                out.submit({"n": n})
        with pytest.raises(tidegate.PeerLostError, match="3 events are lost"):
            out.await_handled(timeout=PATIENCE)
        with tidegate.subscribe("s", out.contact, subscriber="me") as late:
            out.submit({"n": 3})
            assert (late.next(PATIENCE), late.info.missed) == ({"n": 3}, 3)
            late.unsubscribe()


def test_the_loss_of_a_dialled_subscriber_stops_submit(command):
    java = command("sub", "s", "--contact-file", "s.contact")
    out = tidegate.publish("s", "s.contact", redial_timeout=0.1)
    java.stop()
    out.submit({"n": 0})
    java.kill()
    with pytest.raises(tidegate.PeerLostError, match="lost subscriber"):
        until(lambda: out.submit({"n": 1}) < 0)
    with pytest.raises(tidegate.PeerLostError, match="1 events were not handled"):
        out.close()


def test_a_slow_subscriber_makes_submit_wait_and_close_tell_what_it_lacks():
    out = tidegate.publish("s", submit_timeout=0.2, close_timeout=0.2)
    with tidegate.subscribe("s", out.contact, queue="4KiB") as events:
        with pytest.raises(tidegate.DeadlineError, match="no room"):
            for n in range(1000):
                out.submit({"n": n})
        with pytest.raises(tidegate.DeadlineError, match="could not be delivered"):
            out.close()
        with pytest.raises(tidegate.PeerLostError, match="without ending"):
            rest(events)


@pytest.mark.parametrize("overflow", ["latest", "drop-oldest"])
@pytest.mark.parametrize("size", [1, 1 << 20])
def test_a_lossy_subscriber_never_makes_submit_wait_and_sees_every_gap(overflow, size):
    out = tidegate.publish("s", submit_timeout=0, memory_send="8MiB")
    with out, tidegate.subscribe("s", out.contact, overflow=overflow, queue="16KiB") as events:
        for n in range(500):
            out.submit({"n": n, "cells": np.zeros(size, np.uint8)})
        out.end()
        expected, taken = 0, 0
        while event := events.next(PATIENCE):
            assert event["n"] == expected + events.info.missed
            expected, taken = event["n"] + 1, taken + 1
        assert (expected, taken < 400) == (500, True)


def test_overflow_disconnect_is_a_failure_at_the_subscriber():
    with (
        tidegate.publish("s") as out,
        tidegate.subscribe("s", out.contact, overflow="disconnect", queue=4096) as events,
    ):
        for n in range(1000):
            out.submit({"n": n})
        with pytest.raises(tidegate.TidegateError, match="fell behind"):
            rest(events)


def test_a_subscribers_failure_reaches_await_handled():
    with tidegate.publish("s") as out, tidegate.subscribe("s", out.contact) as events:
        out.submit({"n": 0})
        events.next(PATIENCE)
        events.defer().fail("no room")
        with pytest.raises(tidegate.HandlerError, match=r"event 1 .* no room"):
            out.await_handled(timeout=PATIENCE)


def test_what_python_cannot_serve_is_refused_by_name(command):
    with tidegate.publish("s", contact_file="p.contact"):
        assert "serves no groups" in command("sub", "s", "--from", "p.contact", "--group", "g").exits(1).err
        with pytest.raises(tidegate.FormatError, match="keeps no past events"):
            tidegate.subscribe("s", "p.contact", start=1)
