"""A posterior with the numbers that describe it."""

from collections.abc import Callable
from typing import Any

from symcons.bayes.posterior import Posterior
from symcons.errors import Undecided
from symcons.notation.reading import as_rational
from symcons.numerics.quantiles import CredibleInterval
from symcons.results.base import Result
from symcons.results.blocks import Block, Table
from symcons.results.enclosure import Enclosure


class Summary(Result):
    """A figure that is infinite or undecided is replaced by the reason. A posterior with symbols has no figures."""

    def __init__(self, law: Posterior, level: Any, digits: int) -> None:
        percent = f"{float(100 * as_rational(level, 'level')):.10g}%"
        asked: dict[str, Callable[[], Enclosure | CredibleInterval]] = {
            "mean": lambda: law.mean(digits),
            "variance": lambda: law.variance(digits),
            "median": lambda: law.quantile(0.5, digits),
            f"{percent} interval": lambda: law.credible_interval(level, digits),
        }
        self.law = law
        self.figures: dict[str, Enclosure | CredibleInterval | str] = {}
        for name, compute in {} if law.symbols else asked.items():
            try:
                self.figures[name] = compute()
            except Undecided as reason:
                self.figures[name] = f"not given: {reason}"

    def blocks(self) -> list[Block]:
        rows = [[name, value if isinstance(value, str) else value.math()] for name, value in self.figures.items()]
        return [*self.law.blocks(), *([Table(["summary", "value"], rows)] if rows else [])]

    def to_json(self) -> dict[str, Any]:
        figures = {name.split()[-1]: v if isinstance(v, str) else v.to_json() for name, v in self.figures.items()}
        return self.law.to_json() | figures
