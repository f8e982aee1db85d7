"""A name and its arguments to a distribution, or to a message that says what is wrong with them."""

from collections.abc import Mapping, Sequence
from typing import Any

from proofs_check.terms import Term, Var, lift, substitute, subterms, variables
from symcons.distributions.families import FAMILIES
from symcons.distributions.laws import Categorical, Distribution, Mixture, Named, PointMass, Typed
from symcons.distributions.validity import (
    as_weights,
    check_constraints,
    check_covariance,
    check_named,
    require_finite,
)
from symcons.distributions.vectors import MAX_SYMBOLIC_DIMENSION, Dirichlet, MultivariateNormal
from symcons.errors import InputError
from symcons.notation.reading import INFINITY, as_term, rational
from symcons.notation.text import show

Arguments = Sequence[tuple[str, Any]]  # a positional argument has an empty name
MAX_DIMENSION = 30
SIGNATURES = {
    "Categorical": "probs",
    "Density": "density variable low high",
    "Dirichlet": "alpha",
    "Mass": "mass variable low high",
    "Mixture": "weights parts",
    "MultivariateNormal": "mean cov",
    "PointMass": "point",
}
NAMES = (*FAMILIES, *SIGNATURES)


def build(name: str, arguments: Arguments) -> Distribution:
    """`name` is one of NAMES. A value is a term, a distribution, or a list of values."""
    if name in FAMILIES:
        return _named(name, arguments)
    names = SIGNATURES[name].split()
    values = _bound(name, arguments, names, len(names), {})
    first, *rest = (values[key] for key in names)
    match name:
        case "Categorical":
            return Categorical(as_weights(_vector(first, "probs"), "probs"))
        case "Dirichlet":
            return _dirichlet(_vector(first, "alpha"))
        case "Mixture":
            return _mixture(_vector(first, "the weights"), *rest)
        case "MultivariateNormal":
            return _multivariate_normal(_vector(first, "mean"), *rest)
        case "PointMass":
            return PointMass(_finite(first, "the point"))
    return _typed(name, first, *rest)


def _bound(
    law: str, arguments: Arguments, names: list[str], positional: int, alternatives: Mapping[str, tuple[str, str]]
) -> dict[str, Any]:
    """Each argument under the name that it was given, or that its place implies."""
    choices = {name: [name, *(key for key, (target, _) in alternatives.items() if target == name)] for name in names}
    wanted = {name: " or ".join(f"{key}=" for key in keys) for name, keys in choices.items()}
    if len(arguments) > len(names) and not all(key for key, _ in arguments):
        raise InputError(f"{law} takes {len(names)} argument(s) ({', '.join(names)}), not {len(arguments)}")
    values: dict[str, Any] = {}
    for place, (key, value) in enumerate(arguments):
        if not key and place >= positional:
            raise InputError(f"argument {place + 1} of {law} could be misread: name it, with {wanted[names[place]]}")
        key = key.lower() or names[place]
        if key not in names and key not in alternatives:
            raise InputError(f"{law} has no parameter {key!r}; it takes {', '.join(wanted.values())}")
        if key in values:
            raise InputError(f"{law} is given {key} twice")
        values[key] = value
    for name, keys in choices.items():
        count = sum(key in values for key in keys)
        if count != 1:
            raise InputError(f"{law} takes {wanted[name]}, not both" if count else f"{law} needs {wanted[name]}")
    return values


def _named(name: str, arguments: Arguments) -> Named:
    family = FAMILIES[name]
    names = family.parameters.split()
    stated = {*names[: sum(not key for key, _ in arguments)], *(key.lower() for key, _ in arguments)}
    arguments = [*arguments, *((key, lift(value)) for key, value in family.defaults.items() if key not in stated)]
    values = _bound(name, arguments, names, family.positional, family.alternatives)
    values = {key: _finite(value, f"{key} in {name}") for key, value in values.items()}
    for key, (target, formula) in family.alternatives.items():
        if key in values:
            if (number := rational(values[key])) is not None and number <= 0:
                raise InputError(f"{name} needs {key} > 0, but {key} is {show(values[key])}")
            values[target] = _finite(substitute(as_term(formula), {key: values[key]}), f"{target} in {name}")
    law = Named(name, {key: values[key] for key in names})
    check_named(law)
    return law


def _term(value: Any, name: str) -> Term:
    if not isinstance(value, Term):
        raise InputError(f"{name} must be a number or a formula, not a {type(value).__name__.lower()}")
    return value


def _finite(value: Any, name: str) -> Term:
    require_finite(_term(value, name), name)
    return value


def _vector(value: Any, name: str) -> tuple[Term, ...]:
    if not isinstance(value, list) or not value:
        raise InputError(f"{name} must be a list, such as [1/2, 1/2]")
    return tuple(_finite(entry, f"entry {place} of {name}") for place, entry in enumerate(value, 1))


def _typed(name: str, density: Any, variable: Any, low: Any, high: Any) -> Typed:
    if not isinstance(variable, Var):
        raise InputError(f"the second argument of {name} must be its variable, as in {name}(exp(-x), x, 0, oo)")
    if INFINITY in subterms(_term(density, f"the formula of {name}")):
        raise InputError(f"the formula of {name} must be finite, not {show(density)}")
    for end in (low, high):
        if end not in (INFINITY, -INFINITY) and variable.name in variables(_finite(end, f"an end of {name}")):
            raise InputError(f"the ends of {name} cannot depend on its variable {variable.name}")
    if low == INFINITY or high == -INFINITY:
        raise InputError(f"{name} cannot run from {show(low)} to {show(high)}")
    law = Typed(density, variable.name, low, high, discrete=name == "Mass")
    check_constraints(law)
    return law


def _mixture(weights: tuple[Term, ...], parts: Any) -> Mixture:
    if not isinstance(parts, list) or not all(isinstance(part, Distribution) for part in parts):
        raise InputError("the parts of a Mixture must be a list of distributions")
    if any(isinstance(part, Dirichlet | MultivariateNormal) for part in parts):
        raise InputError("the parts of a Mixture must be laws of one number, not of a vector")
    if len(weights) != len(parts):
        raise InputError(f"a Mixture needs one weight for each part, not {len(weights)} for {len(parts)}")
    return Mixture(as_weights(weights, "the weights"), tuple(parts))


def _dirichlet(alpha: tuple[Term, ...]) -> Dirichlet:
    if len(alpha) < 2:
        raise InputError("alpha in Dirichlet needs two entries or more")
    check_constraints(Dirichlet(alpha))
    return Dirichlet(alpha)


def _multivariate_normal(mean: tuple[Term, ...], cov: Any) -> MultivariateNormal:
    size = len(mean)
    if not (isinstance(cov, list) and len(cov) == size and all(isinstance(r, list) and len(r) == size for r in cov)):
        raise InputError(f"cov must have {size} rows of {size} entries, since mean has {size}")
    rows = tuple(_vector(row, f"row {place} of cov") for place, row in enumerate(cov, 1))
    symbolic = any(variables(*row) for row in rows)
    if size > (limit := MAX_SYMBOLIC_DIMENSION if symbolic else MAX_DIMENSION):
        raise InputError(f"a cov {'with symbols' if symbolic else 'of numbers'} can have at most {limit} rows")
    check_covariance(rows)
    law = MultivariateNormal(mean, rows)
    check_constraints(law)
    return law
