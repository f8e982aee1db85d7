"""Time limits that hold in threads and notebooks.

A signal interrupts neither FLINT nor a thread. So our own searches poll a `Deadline`, and an open-ended
SymPy call runs in a worker process that can be killed.
"""

import atexit
import contextlib
import numbers
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, Any, TypeVar

from symcons.errors import InputError, TimeLimit, Undecided

T = TypeVar("T")
START_SECONDS = 60
LONGEST_WAIT = 1e6  # seconds; a lock cannot wait for an infinite time


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(self.end - time.monotonic(), 0.0)

    @property
    def as_timeout(self) -> float:
        """What remains, for a function that refuses a `timeout` of 0."""
        return max(self.remaining, 1e-3)

    def check(self) -> None:
        if time.monotonic() >= self.end:
            raise TimeLimit(f"no answer within {self.seconds:g} s")


def require_time_limit(timeout: Any) -> Deadline:
    """The deadline for a `timeout` that a user gave."""
    if not isinstance(timeout, numbers.Real) or not float(timeout) > 0:
        raise InputError(f"the time limit must be a positive number of seconds, not {timeout!r}")
    return Deadline(min(float(timeout), LONGEST_WAIT))


def _receive(stream: IO[bytes], deliver: Callable[[Any], None]) -> None:
    """Pass on each message until the other side is gone."""
    with stream:
        while size := int.from_bytes(stream.read(8)):
            deliver(stream.read(size))


def _send(stream: Any, message: object) -> None:
    data = pickle.dumps(message)
    stream.write(len(data).to_bytes(8) + data)
    stream.flush()


class _Worker:
    def __init__(self) -> None:
        self.replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as limits; limits._serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        _running.add(self)
        threading.Thread(target=self._listen, daemon=True).start()
        self.reply(START_SECONDS)

    def _listen(self) -> None:
        assert self.process.stdout
        _receive(self.process.stdout, self.replies.put)
        self.replies.put(b"")

    def reply(self, seconds: float) -> Any:
        """The next message. A worker that fails to send one is stopped."""
        try:
            if data := self.replies.get(timeout=seconds):
                return pickle.loads(data)
            raise Undecided("the process that runs SymPy ended, probably for lack of memory")
        except BaseException as error:
            self.stop()
            if isinstance(error, queue.Empty):
                raise TimeLimit(f"SymPy gave no answer within {seconds:.3g} s") from None
            raise

    def stop(self) -> None:
        assert self.process.stdin
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        _running.discard(self)


_running: set[_Worker] = set()
_idle: list[_Worker] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_running.clear)
    os.register_at_fork(after_in_child=_idle.clear)


@atexit.register
def _stop_workers() -> None:
    for worker in list(_running):
        worker.stop()


def run_limited(seconds: float, function: Callable[..., T], *args: Any) -> T:
    """`function(*args)` in a worker process, or `TimeLimit`. The function must be importable, and its arguments pickle.

    A worker stays for the next call. Starting one, which imports SymPy, does not count against `seconds`.
    """
    try:
        worker = _idle.pop()
    except IndexError:
        worker = _Worker()
    _send(worker.process.stdin, (function, args))
    failed, value = worker.reply(seconds)
    _idle.append(worker)
    if failed:
        raise value
    return value


def _serve() -> None:
    import sympy  # noqa: F401

    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    replies, sys.stdout = sys.stdout.buffer, sys.stderr

    def listen() -> None:
        _receive(sys.stdin.buffer, requests.put)
        os._exit(0)  # the parent is gone, however it ended

    threading.Thread(target=listen, daemon=True).start()
    _send(replies, "ready")
    while True:
        try:
            function, args = pickle.loads(requests.get())
            _send(replies, (False, function(*args)))
        except Exception as error:
            _send(replies, (True, error))
