"""The trusted checker: it reads a statement and replays its certificate."""

from typing import Any

from proofs_check.budget import InvalidCertificate

__all__ = ["InvalidCertificate", "check"]


def __getattr__(name: str) -> Any:
    """The rules are loaded on first use, since much of symcons needs only terms and their syntax."""
    if name != "check":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from proofs_check.replay import check

    return check
