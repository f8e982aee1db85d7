"""Text to distributions."""

from typing import Any

from proofs_check.terms import Term, Var, substitute
from symcons.distributions.families import FAMILIES
from symcons.distributions.laws import Distribution, Mixture, Named, PointMass, Typed
from symcons.errors import InputError
from symcons.notation.reading import COMPARE, InputReader, as_term, extended_rational
from symcons.notation.text import show


class LawReader(InputReader):
    def law(self) -> Distribution:
        token = self.next
        if token.text not in (*FAMILIES, "Density", "Mass", "Mixture", "PointMass"):
            self.fail(f"unknown distribution {token.text!r}")
        self.position += 1
        self.expect("(")
        if token.text == "Mixture":
            self.expect("[")
            weights = self.listed(self.sum, "]")
            self.expect(",")
            self.expect("[")
            parts = self.nested(lambda: self.listed(self.law, "]"))
            self.expect(")")
            return Mixture(tuple(weights), tuple(parts))
        arguments = self.listed(self.argument, ")")
        match token.text, [value for _, value in arguments]:
            case "Density" | "Mass", [density, Var(variable), low, high]:
                return Typed(density, variable, low, high, discrete=token.text == "Mass")
            case "PointMass", [point]:
                return PointMass(point)
        if token.text not in FAMILIES:
            self.fail(f"wrong arguments for {token.text}", token)
        return _named(token.text, arguments)

    def argument(self) -> tuple[str, Term]:
        name = ""
        if self.next.kind == "name" and self.tokens[self.position + 1].text == "==":
            name = self.next.text
            self.position += 2
        return name, self.sum()


def _named(name: str, arguments: list[tuple[str, Term]]) -> Named:
    family = FAMILIES[name]
    names, values = family.parameters.split(), {}
    for place, (key, value) in enumerate(arguments):
        if not key and place >= family.positional:
            raise InputError(f"{name} needs its parameters named: {', '.join([*names, *family.alternatives])}")
        if key in family.alternatives:
            target, formula = family.alternatives[key]
            key, value = target, substitute(as_term(formula), {key: value})
        values[key or names[place]] = value
    if sorted(values) != sorted(names):
        raise InputError(f"{name} takes the parameters {', '.join(names)}")
    return Named(name, {key: values[key] for key in names})


def distribution(value: Any) -> Distribution:
    """Read a distribution, such as `Gamma(shape=2, rate=1)`."""
    if isinstance(value, Distribution):
        return value
    reader = LawReader(value)
    law = reader.whole(reader.law)
    for constraint in law.constraints:
        left, right = extended_rational(constraint.left), extended_rational(constraint.right)
        if left is not None and right is not None and not COMPARE[constraint.op](left, right):
            raise InputError(f"{law} needs {show(constraint)}")
    return law
