"""Moments from the normalising identity: the score of a regular model has mean zero.

This serves a typed exponential family whose statistics meet no kernel rule one by one.
"""

from sympy import Add, Dummy, S, linsolve, log

from symcons.calculus.algebra.facts import Span
from symcons.calculus.algebra.polynomials import Expr
from symcons.calculus.kernels.engine import integrate
from symcons.calculus.kernels.record import record
from symcons.calculus.kernels.terms import NoRule, linear_form
from symcons.calculus.measures import Cell, Piece, integral


def mean_on(cell: Cell, factor: Expr, law: list[Piece]) -> Expr:
    """The integral of cell.p * factor over the cell, where `law` is all of p."""
    try:
        return integral(cell.p, factor, cell.span)
    except NoRule:
        whole = len(law) == 1 and law[0].span.ends == cell.span.ends
        if not whole or (easier := _less_scores(cell.p, factor, cell.span)) is None:
            raise
    record(cell.span.facts).append("less a multiple of the score, whose mean is zero")
    return easier[0] + integrate(cell.p, easier[1], cell.span)


def _has_rule(density: Expr, statistic: Expr, span: Span) -> bool:
    try:
        integrate(density, statistic, span)
    except NoRule:
        return False
    return True


def _less_scores(density: Expr, factor: Expr, span: Span) -> tuple[Expr, Expr] | None:
    """The constant and the rest of factor - sum(c * score), where c cancels the statistics that have no rule."""
    form, own = linear_form(factor, span), linear_form(log(density), span)
    inside = set().union(*(part.free_symbols for part in (*own, *span.ends)))
    parameters = sorted((density.free_symbols & span.facts.symbols) - inside - span.facts.integers, key=str)
    multiples = [Dummy() for _ in parameters]
    left = {
        statistic: form.get(statistic, S.Zero)
        - Add(*[c * own.get(statistic, S.Zero).diff(parameter) for c, parameter in zip(multiples, parameters)])
        for statistic in {**form, **own}
    }
    hard = [statistic for statistic in left if statistic != 1 and not _has_rule(density, statistic, span)]
    solution = next(iter(linsolve([left[s] for s in hard], multiples)), None) if hard and parameters else None
    if solution is None:
        return None
    chosen = {c: value.xreplace(dict.fromkeys(multiples, S.Zero)) for c, value in zip(multiples, solution)}
    rest = Add(*[c.xreplace(chosen) * s for s, c in left.items() if s != 1 and s not in hard])
    return left.get(S.One, S.Zero).xreplace(chosen), rest
