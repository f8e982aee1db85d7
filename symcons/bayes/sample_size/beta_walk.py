"""Beta tails at neighbouring parameters, for a few ball operations each."""

from fractions import Fraction

from flint import arb

from proofs_check.balls import ball
from proofs_check.terms import Num
from symcons.distributions.laws import Named
from symcons.numerics.masses import mass

LONGEST_WALK = 60  # past this, a fresh evaluation is quicker


class BetaWalk:
    """P(Beta(a + i, b + j) <= x), for integers i and j that move little between calls.

    With front = x^a (1 - x)^b / B(a, b), the value falls by front/a as a rises by one, and rises by front/b as b does.
    """

    def __init__(self, a: Fraction, b: Fraction, x: Fraction) -> None:
        self.origin, self.x = (a, b), x
        self.a, self.b, self.p, self.q = map(ball, (a, b, x, 1 - x))
        self.i = self.j = -LONGEST_WALK
        self.value = self.front = arb.nan()

    def below(self, i: int, j: int) -> arb:
        if abs(i - self.i) + abs(j - self.j) > LONGEST_WALK:
            self._restart(i, j)
        value, front, a, b = self.value, self.front, self.a + self.i, self.b + self.j
        for _ in range(self.i, i):
            step = front / a
            value, front, a = value - step, step * self.p * (a + b), a + 1
        for _ in range(self.j, j):
            step = front / b
            value, front, b = value + step, step * self.q * (a + b), b + 1
        for _ in range(i, self.i):
            a -= 1
            step = front / (self.p * (a + b))
            value, front = value + step, step * a
        for _ in range(j, self.j):
            b -= 1
            step = front / (self.q * (a + b))
            value, front = value - step, step * b
        self.i, self.j, self.value, self.front = i, j, value, front
        return value

    def _restart(self, i: int, j: int) -> None:
        law = Named("Beta", {"a": Num(self.origin[0] + i), "b": Num(self.origin[1] + j)})
        a, b = self.a + i, self.b + j
        self.i, self.j, self.value = i, j, mass(law, 0, self.x, digits=40).ball
        self.front = (a * self.p.log() + b * self.q.log() + (a + b).lgamma() - a.lgamma() - b.lgamma()).exp()
