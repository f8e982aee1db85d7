"""A test on the sample means of all the statistics, for an exponential family that is curved or has several."""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import product
from typing import Any

import sympy
from flint import arb

from proofs_check.balls import ball
from proofs_check.terms import lift
from symcons.bayes.exponential_tests import ExponentialTest, average, decimal, rounded_down
from symcons.bayes.projection.ranges import Box, bounds
from symcons.bayes.projection.separation import Separated
from symcons.bayes.projection.truth import Truth
from symcons.bayes.report.phrases import listed
from symcons.errors import Undecided

MAX_STATISTICS = 3


def moment_test(
    form: Separated, x: Any, truth: Truth, means: list[Any], constants: Box, margin: Callable[[list[Any]], arb]
) -> list[ExponentialTest]:
    """Accept while the decorrelated means stay in a cube. Chernoff's bound gives the error under the truth.

    `margin` is, for given sample means, how far the log-likelihood outside stays below that at the truth. It is
    concave in the means, so least at a corner of the cube, and by a change of measure it bounds the other error.
    """
    count, full = len(form.statistics), margin(means)
    if not 0 < count <= MAX_STATISTICS or not (full.is_finite() and full > 0):
        return []
    whitening = _whitening(form.statistics, x, truth)
    widest, best = math.sqrt(2 * float(full)) / (1 + math.sqrt(count)), (Fraction(0), Fraction(0))
    for width in (rounded_down(arb(widest * 0.7**step), 2) for step in range(10)):
        corners = (
            whitening.inv() * sympy.Matrix(signs) * sympy.Rational(width) for signs in product((-1, 1), repeat=count)
        )
        exponents = [margin([mean + shift for mean, shift in zip(means, corner)]) for corner in corners]
        for row, sign in product(range(count), (-1, 1)):
            tilt = sign * sympy.Rational(width) * whitening[row, :]
            generating = truth.mean(sympy.exp(sympy.expand(tilt.dot(form.statistics))), x, 12).high
            exponents.append(ball(width) ** 2 + bounds(tilt.dot(means), constants).low - generating.log())
        if all(exponent > 0 and exponent.is_finite() for exponent in exponents):
            best = max(best, (min(map(rounded_down, exponents)), width))
        if best[0] > (0.7 * width) ** 2 / 2:  # about the most that a smaller cube can give
            break
    rule = [
        "one of ",
        *listed([average(s, x) for s in form.statistics]),
        ", once they are standardised and decorrelated, exceeds ",
        decimal(best[1]),
        " in size",
    ]
    return [ExponentialTest("Moment", lift(2 * count), best[0], rule, "Chernoff's bound")] if best[0] else []


def _whitening(statistics: list[Any], x: Any, truth: Truth) -> Any:
    """A rational matrix that about undoes the statistics' covariance."""

    def mean(expr: Any) -> arb:
        return truth.mean(expr, x, 25).ball

    covariance = [[mean(a * b) - mean(a) * mean(b) for a in statistics] for b in statistics]
    if not all(entry.is_finite() for row in covariance for entry in row):
        raise Undecided("the statistics have no finite covariance")
    matrix = sympy.Matrix([[sympy.Float(float(entry)) for entry in row] for row in covariance])
    if not matrix.det() > 1e-12 * math.prod(matrix.diagonal()):
        raise Undecided("the statistics are linearly dependent")
    inverse = ((matrix + matrix.T) / 2).cholesky(hermitian=False).inv()
    return inverse.applyfunc(lambda entry: sympy.Rational(Fraction(f"{float(entry):.8g}")))
