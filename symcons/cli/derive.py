"""`symcons derive`."""

from typing import Annotated, Any, NamedTuple

import typer

from symcons.cli.output import Format, FormatOption, GivenOption, IntegerOption, StandaloneOption, emit
from symcons.errors import InputError, Undecided


class Quantity(NamedTuple):
    """A public `function`, its `operands` (in brackets if optional), and the `options` that it takes."""

    function: str
    operands: str
    options: str = "given integers timeout at"


QUANTITIES = {
    "kl": Quantity("kl", "P Q"),
    "kl-variance": Quantity("kl_variance", "P Q"),
    "hellinger2": Quantity("hellinger2", "P Q"),
    "renyi": Quantity("renyi", "P Q", "order given integers timeout at"),
    "total-variation": Quantity("total_variation", "P Q"),
    "chernoff-information": Quantity("chernoff_information", "P Q"),
    "entropy": Quantity("entropy", "P"),
    "fisher": Quantity("fisher", "MODEL", "parameters given integers timeout at"),
    "mean": Quantity("mean", "P"),
    "variance": Quantity("variance", "P"),
    "expectation": Quantity("expectation", "FORMULA P"),
    "cgf": Quantity("cumulant_generating_function", "P [ARGUMENT]"),
    "exponential-family": Quantity("exponential_family", "MODEL", "parameter given integers timeout"),
    "monotonicity": Quantity("monotonicity", "MODEL", "parameter given integers timeout"),
    "chernoff": Quantity("chernoff", "P", "lower given integers at"),
    "hoeffding": Quantity("hoeffding", "[LOW] [HIGH]", "given at"),
    "bennett": Quantity("bennett", "[VARIANCE] [BOUND]", "given at"),
    "bernstein": Quantity("bernstein", "[VARIANCE] [BOUND]", "given at"),
    "tails": Quantity("tail_bounds", "P N T", "lower"),
}
FLAGS = {"integers": "integer", "parameters": "parameter"}
USAGE = "; ".join(f"{name} {quantity.operands}" for name, quantity in QUANTITIES.items())


def derive(
    quantity: Annotated[str, typer.Argument(help=f"With its operands, one of: {USAGE}.")],
    operands: Annotated[list[str] | None, typer.Argument(help="Such as 'Normal(m, sd=s)'.")] = None,
    order: Annotated[str | None, typer.Option("--order", help="The order of renyi: a number or a symbol.")] = None,
    at: Annotated[
        list[str] | None,
        typer.Option("--at", help="Evaluate where NAME=VALUE. Repeatable. With alpha, invert a bound."),
    ] = None,
    parameter: Annotated[list[str] | None, typer.Option("--parameter", help="A model's parameter.")] = None,
    lower: Annotated[bool, typer.Option("--lower", help="Bound the lower tail.")] = False,
    given: GivenOption = None,
    integer: IntegerOption = None,
    timeout: Annotated[float | None, typer.Option("--timeout", help="Seconds allowed; 10 by default.")] = None,
    form: FormatOption = Format.TEXT,
    standalone: StandaloneOption = False,
) -> None:
    """A closed form from the densities: a divergence, a moment, the likelihood's shape or a tail bound."""
    import symcons

    name = quantity.lower().replace("_", "-")
    if name not in QUANTITIES:
        raise InputError(f"unknown quantity {quantity[:40]!r}; choose from {', '.join(QUANTITIES)}")
    chosen = QUANTITIES[name]
    options = {"order": order, "at": at, "lower": lower, "given": given, "integers": integer, "timeout": timeout}
    options |= {"parameters": parameter} if "parameters" in chosen.options else {"parameter": _single(parameter)}
    options = {key: value for key, value in options.items() if value is not None and value is not False}
    _check_usage(name, operands or [], options)
    options.pop("at", None)
    result = getattr(symcons, chosen.function)(*(operands or []), **options)
    if result is None:
        raise Undecided("the model was not recognised as a one-parameter exponential family")
    emit(_evaluated(result, at) if at else result, form, standalone)


def _single(names: list[str] | None) -> str | None:
    if names and len(names) > 1:
        raise InputError("--parameter can be repeated only for fisher")
    return names[0] if names else None


def _check_usage(name: str, operands: list[str], options: dict[str, Any]) -> None:
    chosen = QUANTITIES[name]
    if stray := [word for word in operands if word.startswith("--")]:
        raise InputError(f"unknown option {stray[0][:40]}")
    wanted = chosen.operands.split()
    if not sum("[" not in word for word in wanted) <= len(operands) <= len(wanted):
        raise InputError(f"{name} takes {chosen.operands}, but got {len(operands)} operand(s); quote each one")
    if extra := [key for key in options if key not in chosen.options.split()]:
        raise InputError(f"{name} does not take --{FLAGS.get(extra[0], extra[0])}")
    if "order" in chosen.options and "order" not in options:
        raise InputError(f"{name} needs --order, such as --order 1/2 or --order alpha")


def _evaluated(formula: Any, assignments: list[str]) -> Any:
    """The formula at a point. A tail bound that is given alpha, and one of n and t, is solved for the other."""
    from symcons.calculus.tail_bound import TailBound

    values = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals or name.strip() in values:
            raise InputError(f"--at takes NAME=VALUE, once for each symbol, not {assignment[:40]!r}")
        values[name.strip()] = value
    if isinstance(formula, TailBound) and "alpha" in values:
        if ("n" in values) == ("t" in values):
            raise InputError("with alpha, give either n or t, and the other is solved for")
        known = {key: values.pop(key) for key in ("n", "t", "alpha") if key in values}
        formula = formula.deviation(**known) if "n" in known else formula.sample_size(**known)
    return formula.substituted(values)
