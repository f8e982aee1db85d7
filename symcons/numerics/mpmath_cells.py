"""The value in mpmath of each kind of cell that the certified integrator plans."""

from typing import Any

from flint import arb, ctx, fmpq

from proofs_check.balls import precision
from symcons.errors import Undecided
from symcons.numerics.algebra import ZERO
from symcons.numerics.arithmetic import POINTS
from symcons.numerics.cells import Cell
from symcons.numerics.ends import End, wave_programs
from symcons.numerics.kinks import resolved
from symcons.numerics.measures import Atom
from symcons.numerics.mpmath_arithmetic import Floats
from symcons.numerics.panels import Panel, Rule, gauss_legendre, tabulated
from symcons.numerics.programs import Program, Runner
from symcons.numerics.reals import INFINITE
from symcons.numerics.summation import Remainder, Terms
from symcons.numerics.tails import tail_integral


def _rule(floats: Floats, low: arb, high: arb, degree: int) -> tuple[list[Any], list[Any]]:
    """The nodes are part of the plan: mpmath would take minutes to find them to 1,000 digits."""
    nodes, weights = gauss_legendre(low, high, degree)
    radius = (floats.number(high) - floats.number(low)) / 2
    return list(map(floats.number, nodes)), [radius * floats.number(weight) for weight in weights]


def _lost_bits(program: Program, reach: arb, t: int) -> int | None:
    """How many bits cancel at u = reach * exp(-t), as they do in 1 - cos(u). None if too many."""
    for bits in (ctx.prec, 8 * ctx.prec):
        with precision(bits):
            accuracy = Runner(program, POINTS).weighted_sum([reach * arb(-t).exp()], [1]).rel_accuracy_bits()
        if accuracy > 0:
            return max(bits - accuracy, 0)
    return None


def _smooth_end(end: End, program: Program, floats: Floats, negligible: arb) -> Any:
    """The integral over 0 < u <= reach, as one over t = log(reach/u) on panels that double in width.

    What is left when the formula cancels past any precision comes from the plan's expansion.
    """
    mp, total, degree, start = floats.context, 0, 0, 0
    while True:
        stop = 2 * start + 2
        rest = tail_integral(end.per_du(program, end.reach * arb(-start).exp())[0])
        if abs(rest) < negligible or (lost := _lost_bits(program, end.reach, stop)) is None:
            return total + floats.number(rest)
        bits = int(float((rest.abs_upper() / negligible).log_base(2)))
        degree = degree or tabulated(bits / 3 + 16)  # later panels need fewer bits, but fall more steeply
        times, weights = _rule(floats, arb(start), arb(stop), degree)
        with mp.workprec(bits + lost + stop.bit_length() + 32):
            points = [floats.number(end.reach) * mp.exp(-t) for t in times]
            weights = [w / u if end.infinite else w * u for w, u in zip(weights, points)]
            area = Runner(program, floats).weighted_sum(points, weights)
        total, start = total + area, stop


def _wave(end: End, frequency: Any, amplitude: Runner, floats: Floats) -> Any:
    """The integral of amplitude * exp(i frequency x) over x = 1/u, along a ray on which the wave dies away."""
    mp, start = floats.context, 1 / floats.number(end.reach)

    def along(s: Any) -> Any:
        x = mp.mpc(start, s / frequency)
        real, imaginary = amplitude(1 / x) or [mp.nan] * 2
        return (real + mp.j * imaginary) * mp.exp(-s) / (1 if end.infinite else x * x)

    size = abs(along(0)) or 1  # mpmath's tolerance is absolute
    return (mp.j / frequency * mp.expj(frequency * start) * size * mp.quad(lambda s: along(s) / size, [0, mp.inf])).real


def _end(end: End, floats: Floats, negligible: arb) -> Any:
    programs = wave_programs(end.local.terms[0]) if end.oscillates else {ZERO: end.local}
    return sum(
        _smooth_end(end, program, floats, negligible)
        if frequency == ZERO
        else _wave(end, floats.constant(frequency), Runner(program, floats), floats)
        for frequency, program in programs.items()
    )


def _remainder(cell: Remainder, floats: Floats, negligible: arb) -> Any:
    """By the Abel-Plana formula."""
    mp, end = floats.context, End(cell.curve, -cell.side * INFINITE, cell.side, 1 / arb(cell.last), cell.order)
    values = Runner(Program([resolved(end.local.terms[0], fmpq(0), fmpq(1, cell.last))]), floats)
    area = _end(end, floats, negligible)

    def term(k: Any) -> Any:
        return values.weighted_sum([1 / mp.convert(k)], [1])

    size = abs(first := term(cell.last)) or 1  # mpmath's tolerance is absolute
    return size * mp.sumap(lambda k: term(k) / size, [cell.last, mp.inf], integral=area / size).real - first


def cell_value(cell: Cell, floats: Floats, negligible: arb) -> Any:
    """The integral or the sum over a cell of weight 1, to within about `negligible`."""
    match cell:
        case Rule(panel=panel) | (Panel() as panel):
            rule = _rule(floats, panel.low.x, panel.high.x, cell.degree if isinstance(cell, Rule) else 2)
            return Runner(panel.curve.integrand.values, floats).weighted_sum(*rule)
        case Terms(first=first, last=last):
            values = Runner(cell.sequence.program, floats)
            if not cell.final:  # the terms hardly differ
                return values.weighted_sum([floats.context.mpf(first)], [last - first + 1])
            return values.weighted_sum(list(map(floats.context.mpf, range(first, last + 1))), [1] * (last - first + 1))
        case End() | Remainder():
            value = _end(cell, floats, negligible) if isinstance(cell, End) else _remainder(cell, floats, negligible)
            # A path off the real line may cross a branch cut, which mpmath does not notice.
            if not abs(value - floats.number(cell.ball)) <= floats.number(4 * (cell.ball.rad() + negligible)):
                raise Undecided("the mpmath engine cannot follow the formula to the end of its range")
            return value
    assert isinstance(cell, Atom)
    return floats.constant(cell.term)
