"""Whether a prior is a probability law on the parameter space of a model."""

from functools import lru_cache

from flint import fmpq

from proofs_check.terms import Term, Var, variables
from symcons.distributions.laws import Distribution
from symcons.errors import InputError
from symcons.notation.reading import INFINITY
from symcons.notation.text import show
from symcons.numerics.algebra import collected
from symcons.numerics.measures import Kind, Part, Span, measure_of
from symcons.numerics.programs import X
from symcons.numerics.reals import compare, real, term_of
from symcons.numerics.signs import fault


def parameter_of(model: Distribution, name: str | None = None) -> Var:
    """The symbol that the prior is on: the one named, or the only one, or `theta`."""
    symbols = model.symbols
    if not symbols:
        raise InputError(
            f"the model {model.math().text} has no parameter; write one as a name, as in Bernoulli(p=theta)"
        )
    name = name or (min(symbols) if len(symbols) == 1 else "theta")
    if name not in symbols:
        raise InputError(f"the model has the symbols {', '.join(sorted(symbols))}: name one of them with parameter=")
    return Var(name)


def _breaks(part: Part, slack: Term, strict: bool) -> bool:
    """Whether the part has mass where `slack`, a collected term in X, is negative, or 0 if `strict`."""
    if part.kind is Kind.DENSITY:
        return any(fault(slack, piece.low, piece.high) for piece in part.pieces)
    ends = [part.low]
    if part.kind is Kind.SERIES:
        ends = [end if isinstance(end, float) else fmpq(end) for end in Span(part.low, part.high).integers()]
        if fault(slack, ends[0], ends[1], integers=True):
            return True
    return any(
        compare(real(collected(slack, X, term_of(end))), fmpq(0)) < strict for end in ends if type(end) is not float
    )


def _is_fractional(part: Part) -> bool:
    return part.kind is Kind.DENSITY or (part.kind is Kind.ATOM and not (type(part.low) is fmpq and part.low.q == 1))


@lru_cache(maxsize=64)
def check_prior(model: Distribution, prior: Distribution, parameter: Var) -> None:
    """Raise `InputError` if the prior is negative somewhere, not integrable, or has mass outside the parameter space.

    A prior with free symbols is not checked.
    """
    if prior.symbols:
        return
    parts = measure_of(prior).parts
    opening = f"the prior {prior.math().text} has mass outside the parameter space of {model.math().text}, which needs"
    for constraint in model.constraints:
        left, op, right = constraint
        if variables(left, right) == {parameter.name} and not {left, right} & {INFINITY, -INFINITY}:
            slack = collected(right - left if "<" in op else left - right, parameter, X)
            if any(_breaks(part, slack, "=" not in op) for part in parts):
                raise InputError(f"{opening} {show(constraint)}")
    if parameter in model.integers and any(map(_is_fractional, parts)):
        raise InputError(f"{opening} an integer {parameter.name}")
