"""The plan of an integral: the peak of the integrand, its scale, and the window outside which it is negligible.

Nothing here is trusted. A poor plan costs time, never correctness.
"""

from flint import arb

from symcons.numerics.integrands import Curve, Jet

MAX_STEPS = 120


def between(low: arb, high: arb, step: int = 0) -> arb:
    """A point inside a range. Toward an infinite end it strides further with each step."""
    if low.is_finite() and high.is_finite():
        return ((low + high) / 2).mid()
    if low.is_finite() or high.is_finite():
        start, side = (low, 1) if low.is_finite() else (high, -1)
        return (start + side * (abs(start) + 1) * 2**step).mid()
    return arb(0)


def _peak(curve: Curve, low: arb, high: arb) -> tuple[arb, Jet] | None:
    """A local maximum of the exponent, by Newton's method inside a bracket. None if it is at a singular end."""
    for end, inward in ((low, 1), (high, -1)):
        if end.is_finite() and (jet := curve.jet(end)).slope * inward <= 0 and jet.height.is_finite():
            return end, jet
    x = between(low, high)
    for step in range(MAX_STEPS):
        jet = curve.jet(x)
        if not (jet.slope.is_finite() and jet.curvature.is_finite()):
            return None
        if jet.slope * jet.slope < -jet.curvature / 4:
            return x, jet
        low, high = (x, high) if jet.slope > 0 else (low, x)
        if abs(jet.slope) * (high - low) < 1 and step > 2:
            return x, jet
        guess = (x - jet.slope / jet.curvature).mid()
        x = guess if low < guess < high and step % 3 < 2 else between(low, high, step // 3)
    return None


def _reach(jet: Jet, side: int, drop: arb) -> arb:
    """How far to one side the parabola through the jet falls by `drop`."""
    slope = jet.slope * side
    return (2 * drop / ((slope * slope - 2 * drop * jet.curvature.min(arb(0))).sqrt() - slope)).mid()


def _edge(curve: Curve, peak: arb, top: Jet, end: arb, side: int, drop: float) -> arb | None:
    """Where the exponent has fallen by about `drop` on one side of the peak, if that is well before the end."""
    distance, room = _reach(top, side, arb(drop + 2)), abs(end - peak)
    for _ in range(4):
        if not (distance > 0 and distance * 1.25 < room):
            return None
        x = (peak + side * distance).mid()
        jet = curve.jet(x)
        excess = top.height - jet.height - drop
        if (0 < excess < drop / 4) or not jet.slope * side < 0:
            break
        distance = (distance + (excess - 4) / (jet.slope * side)).mid()
    return x


def window(curve: Curve, low: arb, high: arb, drop: float) -> list[arb]:
    """Points, ascending and strictly inside the range, that set the peak apart."""
    if not curve.integrand.peaked or (found := _peak(curve, low, high)) is None:
        return []
    peak, jet = found
    left, right = _edge(curve, peak, jet, low, -1, drop), _edge(curve, peak, jet, high, 1, drop)
    whole = left is not None and right is not None
    return [x for x in (left, None if whole else peak, right) if x is not None and low < x < high]
