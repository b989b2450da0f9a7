"""A subscriber in Python, of a publisher in Java."""

import os
import time

import numpy as np
import pytest
from support import PATIENCE, lines, numbers, rest, until

import tidegate


def listening(command, *options):
    return command("pub", "s", "--contact-file", "p.contact", *options)


def test_events_come_in_order_far_beyond_the_credit(command):
    with open("in.jsonl", "w") as file:
        file.write(lines(50_000))
    java = listening(command, "in.jsonl")
    with tidegate.subscribe("s", "p.contact", queue="8KiB") as events:
        assert numbers(events) == list(range(50_000))
        assert events.next(0) is None
    java.exits()


def test_where_runs_at_the_publisher(command, caplog):
    java = listening(command).write(lines(100) + '{"other":1}\n', close=True)
    with pytest.raises(ValueError, match="column 3"):
        tidegate.subscribe("s", "p.contact", where="n = 1")
    with tidegate.subscribe("s", "p.contact", where="n % 40 == 1") as events:
        assert numbers(rest(events)) == [1, 41, 81]
    assert "leaves out events" in caplog.text
    java.exits()


def test_a_publisher_that_leaves_without_an_end_is_a_failure_after_its_events(command):
    java = listening(command).write(lines(2) + "{broken\n", close=True)
    with tidegate.subscribe("s", "p.contact") as events:
        assert numbers([events.next(PATIENCE), events.next(PATIENCE)]) == [0, 1]
        for _ in range(2):
            with pytest.raises(tidegate.PeerLostError, match="without ending"):
                events.next(PATIENCE)
    java.exits(2)


def test_a_restarted_publisher_is_found_and_flagged(command, caplog):
    first = listening(command).write(lines(1))
    with tidegate.subscribe("s", "p.contact") as events:
        assert events.next(PATIENCE) == {"n": 0}
        first.kill()
        second = listening(command).write(lines(1, 1), close=True)
        assert events.next(PATIENCE) == {"n": 1}
        assert events.info.restarted
        assert rest(events) == []
    assert "after a restart" in caplog.text
    second.exits()


def test_a_publisher_that_resumes_is_neither_a_restart_nor_another_publisher(command):
    with tidegate.subscribe("s", contact_file="s.contact", publishers=2) as events:

        def attempt(name, n, close):
            java = command("pub", "s", "--to", "s.contact", "--name", name, "--attrs", "resumes=true")
            java.write(lines(1, n), close=close)
            assert events.next(PATIENCE) == {"n": n}
            assert not events.info.restarted
            events.acknowledge()
            return java

        attempt("a", 0, False).kill()
        until(lambda: events._requests.all[0].loss)
        attempt("a", 1, True).exits()
        attempt("a", 2, True).exits()
        attempt("b", 3, True).exits()
        assert rest(events) == []


def test_a_successor_that_comes_before_its_predecessors_end_counts_once(command):
    with tidegate.subscribe("s", contact_file="s.contact", publishers=2) as events:

        def attempt(name, n):
            java = command("pub", "s", "--to", "s.contact", "--name", name, "--attrs", "resumes=true")
            java.write(lines(1, n))
            assert events.next(PATIENCE) == {"n": n}
            events.acknowledge()
            return java

        for java in [attempt("a", 0), attempt("a", 1)]:
            java.write("", close=True).exits()
        with pytest.raises(tidegate.DeadlineError):
            events.next(0)
        attempt("b", 2).write("", close=True).exits()
        assert rest(events) == []


def test_a_successor_of_a_publisher_that_was_given_up_counts_once(command):
    with tidegate.subscribe("s", contact_file="s.contact", publishers=2, redial_timeout=0) as events:
        first = command("pub", "s", "--to", "s.contact", "--name", "a").write(lines(1))
        assert events.next(PATIENCE) == {"n": 0}
        first.kill()
        with pytest.raises(tidegate.PeerLostError):
            events.next(PATIENCE)
        again = command("pub", "s", "--to", "s.contact", "--name", "a").write(lines(1, 1), close=True)
        assert events.next(PATIENCE) == {"n": 1}
        assert events.info.restarted
        events.acknowledge()
        again.exits()
        with pytest.raises(tidegate.DeadlineError):
            events.next(0)


def test_what_a_break_loses_is_counted(command, relay):
    java, between = listening(command).write(lines(1)), relay(os.path.abspath("p.contact"))
    with tidegate.subscribe("s", between.contact) as events:
        assert events.next(PATIENCE) == {"n": 0}
        with tidegate.subscribe("s", "p.contact") as witness:
            between.is_down = True
            between.cut()
            java.write(lines(5, 1))
            assert [witness.next(PATIENCE)["n"] for _ in range(5)] == [1, 2, 3, 4, 5]
        between.is_down = False
        until(lambda: not events._requests.all[0].loss and events._endpoint.links)
        java.write(lines(1, 6))
        assert events.next(PATIENCE) == {"n": 6}
        assert (events.info.missed, events.info.restarted) == (5, False)


@pytest.mark.parametrize("size", [10, 300_000])
def test_at_least_once_loses_nothing_over_breaks_and_flags_repeats(command, relay, size):
    with open("in.jsonl", "w") as file:
        file.writelines(f'{{"n":{n},"pad":"{"x" * size}"}}\n' for n in range(60))
    java, between = listening(command, "in.jsonl"), relay(os.path.abspath("p.contact"))
    seen = []
    with tidegate.subscribe("s", between.contact, delivery="at-least-once") as events:
        while event := events.next(PATIENCE):
            assert len(event["pad"]) == size
            assert not events.info.missed
            assert event["n"] == len(seen) or (events.info.redelivered and event["n"] < len(seen))
            if event["n"] == len(seen):
                seen.append(event["n"])
                if len(seen) % 20 == 1:
                    between.cut()
    assert seen == list(range(60))
    java.exits()


def test_only_next_acknowledge_or_a_receipt_handles_an_event(command):
    java = listening(command).write(lines(6), close=True)
    with pytest.raises(ZeroDivisionError), tidegate.subscribe("s", "p.contact", subscriber="me") as events:
        for event in events:
            1 / (event["n"] - 1)
    with tidegate.subscribe("s", "p.contact", subscriber="me") as events:
        assert (events.next(PATIENCE), events.info.redelivered) == ({"n": 1}, True)
        events.acknowledge()
    with tidegate.subscribe("s", "p.contact", subscriber="me") as events:
        receipts = [events.next(PATIENCE) and events.defer() for _ in range(3)]
        receipts[2].done()
        receipts[0].done()
    with tidegate.subscribe("s", "p.contact", subscriber="me") as events:
        assert numbers(rest(events)) == [3, 4, 5]
    java.exits()


def test_a_failed_receipt_reaches_the_publisher(command):
    java = listening(command).write(lines(1), close=True)
    with tidegate.subscribe("s", "p.contact") as events:
        events.next(PATIENCE)
        events.defer().fail("the disk is full")
        assert "the disk is full" in java.exits(1).err


def test_a_log_is_replayed_and_followed_across_a_kill(command):
    first = listening(command, "--attrs", "log=log").write(lines(3))
    with tidegate.subscribe("s", "p.contact") as events:
        assert [events.next(PATIENCE)["n"] for _ in range(3)] == [0, 1, 2]
    with tidegate.subscribe("s", "p.contact", start=2) as events:
        assert [events.next(PATIENCE)["n"] for _ in range(2)] == [1, 2]
        first.kill()
        second = listening(command, "--attrs", "log=log").write(lines(2, 3), close=True)
        assert events.next(PATIENCE) == {"n": 3}
        assert (events.info.missed, events.info.restarted) == (0, False)
        assert numbers(rest(events)) == [4]
    second.exits()


def test_a_lossy_subscriber_holds_nobody_up_and_its_counts_add_up(command):
    java = listening(command).write(lines(5000), close=True)
    with tidegate.subscribe("s", "p.contact", overflow="latest") as events:
        java.exits()
        assert events.next(PATIENCE)
        with pytest.raises(tidegate.TidegateError, match=f"dropped the last {4999 - events.info.missed} events"):
            events.next(PATIENCE)
        assert rest(events) == []


def test_a_folder_brings_publishers_as_they_come(command):
    os.mkdir("run")
    with open("run/dead.contact", "w") as file:
        file.write("unix:nobody.sock")
    with tidegate.subscribe("s", "run/", publishers=2) as events:
        for rank in range(2):
            java = command("pub", "s", "--contact-file", f"run/{rank}.contact").write(lines(1, rank), close=True)
            assert events.next(PATIENCE) == {"n": rank}
            events.acknowledge()
            java.exits()
        assert rest(events) == []


def check_bulk(events, count, longs):
    for number in range(count):
        event = events.next(PATIENCE)
        assert np.array_equal(event["cells"].view(np.int64), np.arange(number, number + longs))
        assert len(event["values"]) == (20_000 if number % 2 else 1)
    assert rest(events) == []


@pytest.mark.parametrize("longs", [0, 3, 1_500_001])
def test_blocks_and_long_values_arrive_whole_within_the_memory(peer, longs):
    with tidegate.subscribe("s", contact_file="peer.contact", memory_receive="16MiB") as events:
        java = peer("send-bulk", 6, longs)
        check_bulk(events, 6, longs)
    java.exits()


def test_an_event_that_can_never_fit_fails_at_both_ends(peer):
    with tidegate.subscribe("s", contact_file="peer.contact", memory_receive="1MiB") as events:
        java = peer("send-bulk", 1, 1_000_000)
        with pytest.raises(tidegate.TidegateError, match="memory_receive"):
            events.next(PATIENCE)
        assert rest(events) == []
    assert "memory_receive" in java.exits(1).err


def test_nothing_is_pulled_during_a_hold(peer):
    with tidegate.subscribe("s", contact_file="peer.contact") as events:
        java = peer("send-bulk", 2, 100_000, "hold")
        java.await_out("held")
        with pytest.raises(tidegate.DeadlineError):
            events.next(0.3)
        java.write("\n")
        check_bulk(events, 2, 100_000)
    java.exits()


def test_even_a_small_block_waits_for_the_window_and_so_does_its_publishers_close(peer):
    opens = time.time() + 4
    base = np.datetime64(int(opens * 1e6), "us")
    schedule = {"pull_period": "1h", "pull_windows": "0s..10min", "pull_base": f"{base}Z"}
    with tidegate.subscribe("s", contact_file="peer.contact", **schedule) as events:
        java = peer("send-bulk", 2, 3, TIDEGATE_ATTRS="close-timeout=2s")
        assert events.next(PATIENCE)["number"] == 0
        assert time.time() >= opens - 1e-5
        assert len(rest(events)) == 1
    java.exits()
