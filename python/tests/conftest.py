"""The tests run the real Java side, which scripts/test has built."""

import contextlib
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from support import PATIENCE, ROOT, Child, Relay, until

BIN = Path(os.environ.get("JAVA_HOME") or Path(shutil.which("java")).resolve().parents[1]) / "bin"
JAVA = [BIN / "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
LIBRARIES = ROOT / "cli/target/lib/*"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has a folder and a key of its own, and leaves no thread of Tidegate's."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("TIDEGATE_KEY", raising=False)
    monkeypatch.delenv("TIDEGATE_ATTRS", raising=False)
    before = set(threading.enumerate())
    yield
    until(
        lambda: not any(it.name.startswith("tidegate") for it in set(threading.enumerate()) - before), "threads to end"
    )


@pytest.fixture
def stack(isolated):
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack):
    return lambda *words, **environment: stack.enter_context(contextlib.closing(Child(words, environment)))


@pytest.fixture
def command(start):
    return lambda *words, **environment: start(*JAVA, "-jar", ROOT / "cli/target/tidegate.jar", *words, **environment)


@pytest.fixture
def python(start):
    return lambda program, *words: start(sys.executable, "-c", "import sys, tidegate\n" + program, *words)


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    source = Path(__file__).with_name("Peer.java")
    options = ["-proc:none", "-encoding", "UTF-8", "-cp", LIBRARIES, "-d", folder]
    subprocess.run([BIN / "javac", *options, source], check=True, timeout=PATIENCE)
    return folder


@pytest.fixture
def peer(start, classes):
    return lambda *words, **environment: start(*JAVA, "-cp", f"{classes}:{LIBRARIES}", "Peer", *words, **environment)


@pytest.fixture
def relay(stack):
    return lambda target: stack.enter_context(contextlib.closing(Relay(target)))
