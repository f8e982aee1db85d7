"""Text, and other libraries' objects, to distributions."""

from typing import Any

from symcons.distributions.building import NAMES, build
from symcons.distributions.laws import Distribution
from symcons.errors import InputError
from symcons.notation.reading import InputReader, is_sympy

BY_LOWER_CASE = {name.lower(): name for name in NAMES}
OTHER_NAMES = {"gaussian": "Normal", "n": "Normal", "t": "StudentT", "wald": "InverseGaussian", "dirac": "PointMass"}


class LawReader(InputReader):
    def law(self) -> Distribution:
        token = self.next
        if token.kind != "name":
            self.unexpected("a distribution, such as Beta(1, 1),")
        name = BY_LOWER_CASE.get(token.text.lower().replace("_", ""))
        if name is None:
            self.fail(f"unknown distribution {token.text[:30]!r}{_suggestion(token.text)}")
        self.position += 1
        self.expect("(")
        arguments: list[tuple[str, Any]] = []
        while not self.accept(")"):
            arguments.append(self.argument(holds_laws=name == "Mixture", place=len(arguments)))
            if self.next.text != ")" and not self.accept(","):
                self.unexpected("',' or ')'")
        return build(name, arguments)

    def argument(self, holds_laws: bool, place: int) -> tuple[str, Any]:
        name = ""
        if self.next.kind == "name" and self.tokens[self.position + 1].text == "==":
            name = self.next.text
            self.position += 2
        if holds_laws and (name.lower() == "parts" if name else place == 1):
            self.expect("[")
            return name, self.nested(lambda: self.listed(self.law, "]"))
        return name, self.value()

    def value(self) -> Any:
        return self.nested(lambda: self.listed(self.value, "]")) if self.accept("[") else self.sum()


def _suggestion(name: str) -> str:
    from difflib import get_close_matches

    known = BY_LOWER_CASE | OTHER_NAMES
    close = get_close_matches(name.lower()[:30], known, n=1, cutoff=0.5)
    return f" (did you mean {known[close[0]]}?)" if close else ""


def distribution(value: Any) -> Distribution:
    """Read a distribution from text, a `sympy.stats` variable or a frozen `scipy.stats` law."""
    if isinstance(value, Distribution):
        return value
    if isinstance(value, str):
        reader = LawReader(value)
        return reader.whole(reader.law)
    from symcons.distributions import foreign

    if is_sympy(value):
        return foreign.from_sympy_stats(value)
    if type(value).__module__.startswith("scipy.stats"):
        return foreign.from_scipy(value)
    raise InputError(f"expected a distribution, such as 'Beta(1, 1)', not {type(value).__name__}")
