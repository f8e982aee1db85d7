"""Refusals, and the meter that makes a hostile certificate fail quickly."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class InvalidCertificate(ValueError):
    """The certificate is malformed, is past a limit, or does not establish its verdict."""


class OutOfWork(InvalidCertificate):
    """The meter ran out."""


@dataclass
class Meter:
    """A unit of work is roughly one product of two monomials. `poll` may raise, to stop the work sooner."""

    limit: float
    poll: Callable[[], None] | None = None
    used: int = 0
    due: int = 0  # when to look at the limit next


_METER: ContextVar[Meter | None] = ContextVar("meter", default=None)


@contextmanager
def metered(units: float, poll: Callable[[], None] | None = None) -> Iterator[Meter]:
    token = _METER.set(meter := Meter(units, poll))
    try:
        yield meter
    finally:
        _METER.reset(token)


def spend(units: int) -> None:
    if meter := _METER.get():
        meter.used += units
        if meter.used >= meter.due:
            if meter.used > meter.limit:
                raise OutOfWork("the proof takes more work than is allowed")
            if meter.poll:
                meter.poll()
            meter.due = meter.used + 200


def insist(condition: object, complaint: str) -> None:
    """Unlike `assert`, this stays under `python -O`."""
    if not condition:
        raise InvalidCertificate(complaint)
