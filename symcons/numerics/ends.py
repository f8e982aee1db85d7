"""The cell next to a singular or infinite end."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from flint import arb, fmpq

from proofs_check.terms import Term
from symcons.notation.text import show
from symcons.numerics.algebra import ZERO
from symcons.numerics.arithmetic import value_of
from symcons.numerics.cells import UNKNOWN, Cell, Unbounded
from symcons.numerics.expansions import Germs
from symcons.numerics.germs import ROUGH_ORDER, Germ, Stretch, scaled
from symcons.numerics.integrands import Curve, Node
from symcons.numerics.panels import Panel
from symcons.numerics.programs import Program, Runner, Unresolved
from symcons.numerics.reals import Real, ball_of, term_of
from symcons.numerics.tails import Divergent, tail_integral
from symcons.numerics.waves import wave_integral, waves

MAX_STRIDE = 1 << 16  # octaves that an end retreats in one step


def germs(program: Program, reach: arb, order: int) -> list[Germ]:
    """The outputs of a program for 0 < u <= reach."""
    stretch = Stretch(-reach.log(), order)
    return Runner(program, Germs(stretch))(Germ(stretch, {(1, 0): fmpq(1)}, {})) or []


@lru_cache(maxsize=32)
def wave_programs(term: Term) -> dict[Term, Program]:
    """The real and the imaginary amplitude of each frequency; nothing for a term that does not oscillate."""
    found = waves(term)
    return {} if set(found) == {ZERO} else {frequency: Program(amplitude) for frequency, amplitude in found.items()}


class End(Cell):
    """The stretch 0 < u <= reach, with u the distance from the end, or 1/|x|. `side` is 1 above the end, else -1."""

    cost = 200

    def __init__(
        self, curve: Curve, end: Real, side: int, reach: arb, order: int = ROUGH_ORDER, stride: int = 3
    ) -> None:
        self.curve, self.end, self.side, self.reach, self.order, self.stride = curve, end, side, reach, order, stride
        self.infinite = isinstance(end, float)
        self.inner = Node(curve, -side / reach if self.infinite else ball_of(end) + side * reach)
        self.local = curve.integrand.near(end, side)
        self.ball, self.oscillates = UNKNOWN, False
        try:
            with suppress(Unresolved):
                self.ball = tail_integral(*self.per_du(self.local, reach))
        except Divergent:
            raise Divergent(f"the integral diverges at {show(term_of(end))}") from None
        if order > ROUGH_ORDER:
            with suppress(Unresolved, Divergent):
                self._use_waves()
        self.ball *= curve.weight

    def per_du(self, program: Program, reach: arb) -> list[Germ]:
        """The outputs of a program in u, as integrands over u."""
        found = germs(program, reach, self.order)
        return [Germ(g.stretch, scaled(g.terms, 1, (-2, 0)), g.growth) for g in found] if self.infinite else found

    def _use_waves(self) -> None:
        total = arb(0)
        for frequency, program in (programs := wave_programs(self.local.terms[0])).items():
            real, imaginary = self.per_du(program, self.reach)
            if frequency == ZERO:
                total += tail_integral(real)
            else:
                rate = value_of(frequency)
                total += wave_integral(real, rate).real - wave_integral(imaginary, rate).imag
        if programs and total.is_finite() and not self.ball.rad() < total.rad():
            self.ball, self.oscillates = total, True

    def refined(self, scale: arb, goal: int) -> list[Cell]:
        """Retreat toward the end. Unless the germ is a bound that falls fast, it gets more terms."""
        if self.stride > MAX_STRIDE:
            raise Unbounded(ball_of(self.end))
        wavy = bool(wave_programs(self.local.terms[0]))
        order = (
            min(8 + goal // 64, 24) + 8 * wavy if wavy or self.stride > 8 or not self.ball.contains(0) else self.order
        )
        stride = 2 if self.oscillates else self.stride  # each octave costs twice the last
        nearer = End(self.curve, self.end, self.side, self.reach / (1 << stride), order, self.stride * 3 // 2 + 1)
        return [nearer, Panel(*(nearer.inner, self.inner)[:: self.side])]
