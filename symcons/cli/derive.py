"""`symcons derive`."""

from typing import Any, NamedTuple

import click

from symcons.cli import options
from symcons.cli.output import emit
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
USAGE = "\n".join(f"  {name} {quantity.operands}" for name, quantity in QUANTITIES.items())


@options.command(epilog=f"\b\nQuantities:\n{USAGE}")
@click.argument("quantity")
@click.argument("operands", nargs=-1)
@click.option("--order", metavar="ORDER", help="Of renyi: a number or a symbol.")
@click.option(
    "--at", multiple=True, metavar="NAME=VALUE", help="Evaluate there. Repeatable. With alpha, invert a bound."
)
@click.option("--parameter", multiple=True, metavar="NAME", help="A model's parameter.")
@click.option("--lower", is_flag=True, help="Bound the lower tail.")
@options.given
@options.integer
@click.option("--timeout", type=float, metavar="SECONDS", help="The time allowed; 10 by default.")
def derive(
    quantity: str,
    operands: tuple[str, ...],
    order: str | None,
    at: tuple[str, ...],
    parameter: tuple[str, ...],
    lower: bool,
    given: tuple[str, ...],
    integer: tuple[str, ...],
    timeout: float | None,
    form: str,
    standalone: bool,
) -> None:
    """Derive a divergence, a moment or a tail bound.

    Each QUANTITY is listed below with its OPERANDS. P, Q and MODEL are laws, such as 'Normal(m, sd=s)'.
    """
    import symcons

    name = quantity.lower().replace("_", "-")
    if name not in QUANTITIES:
        raise InputError(f"unknown quantity {quantity[:40]!r}; choose from {', '.join(QUANTITIES)}")
    chosen = QUANTITIES[name]
    asked = {"order": order, "at": at, "lower": lower, "given": given, "integers": integer, "timeout": timeout}
    asked |= {"parameters": parameter} if "parameters" in chosen.options else {"parameter": _single(parameter)}
    asked = {key: value for key, value in asked.items() if value not in (None, ()) and value is not False}
    _check_usage(name, operands, asked)
    asked.pop("at", None)
    result = getattr(symcons, chosen.function)(*operands, **asked)
    if result is None:
        raise Undecided("the model was not recognised as a one-parameter exponential family")
    emit(_evaluated(result, at) if at else result, form, standalone)


def _single(names: tuple[str, ...]) -> str | None:
    if len(names) > 1:
        raise InputError("--parameter can be repeated only for fisher")
    return names[0] if names else None


def _check_usage(name: str, operands: tuple[str, ...], asked: dict[str, Any]) -> None:
    chosen = QUANTITIES[name]
    if stray := [word for word in operands if word.startswith("--")]:
        raise InputError(f"unknown option {stray[0][:40]}")
    wanted = chosen.operands.split()
    if not sum("[" not in word for word in wanted) <= len(operands) <= len(wanted):
        raise InputError(f"{name} takes {chosen.operands}, but got {len(operands)} operand(s); quote each one")
    if extra := [key for key in asked if key not in chosen.options.split()]:
        raise InputError(f"{name} does not take --{FLAGS.get(extra[0], extra[0])}")
    if "order" in chosen.options and "order" not in asked:
        raise InputError(f"{name} needs --order, such as --order 1/2 or --order alpha")


def _evaluated(formula: Any, assignments: tuple[str, ...]) -> Any:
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
