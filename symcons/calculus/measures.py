"""A law as normalised densities on spans, and the cells on which two laws each have one formula."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sympy import Add, Max, Min, Mul, S, Symbol, Tuple, hyper, sign

from proofs_check.balls import precision
from symcons.calculus import checked
from symcons.calculus.algebra.definedness import note_positive
from symcons.calculus.algebra.facts import Facts, Impossible, Span
from symcons.calculus.algebra.polynomials import Expr, canonical, coefficients, line
from symcons.calculus.algebra.signs import POSITIVE
from symcons.calculus.algebra.tidy import tidy
from symcons.calculus.confirmation.estimates import Estimator, formulas
from symcons.calculus.confirmation.quadrature import BITS, Quadrature
from symcons.calculus.held import LARGE
from symcons.calculus.kernels.engine import integrate
from symcons.calculus.kernels.record import record
from symcons.calculus.kernels.terms import SINGULAR, NoRule
from symcons.distributions.laws import Distribution, Mixture, PointMass, Scalar
from symcons.errors import InputError, Undecided
from symcons.notation.symbolic import to_sympy

CHECKS = 8


@dataclass(frozen=True)
class Piece:
    density: Expr
    span: Span


@dataclass(frozen=True)
class Cell:
    """Both densities on a span. Either may be zero."""

    p: Expr
    q: Expr
    span: Span

    @property
    def is_empty(self) -> bool:
        low, high = self.span.ends
        if low.is_infinite or high.is_infinite:
            return bool(low == high)
        return self.span.facts.at_most(high + 1 if self.span.discrete else high, low)


def integral(weight: Expr, factor: Expr, span: Span) -> Expr:
    """In closed form, or else as an enclosure if no symbol is left."""
    try:
        return integrate(weight, factor, span)
    except NoRule as failure:
        return enclosed(weight * factor, span, failure)


def enclosed(integrand: Expr, span: Span, failure: NoRule) -> Expr:
    """The failure stands if there are symbols, or held numbers that may yet have a closed form of their own."""
    facts = span.facts
    if Tuple(integrand, *span.ends).free_symbols & facts.symbols or any(abs(v) <= LARGE for v in facts.held.values()):
        raise failure
    from symcons.calculus.enclosed import Enclosed, require_absolute_convergence

    require_absolute_convergence(integrand, span)
    return Enclosed(integrand, span)


def pieces(law: Distribution, x: Symbol, facts: Facts) -> list[Piece]:
    """Their densities add up to the law's. None of them is zero."""
    if isinstance(law, Mixture):
        weights = [facts.reduced(to_sympy(weight)) for weight in law.weights]
        return [
            Piece(weight * piece.density, piece.span)
            for weight, part in zip(weights, law.parts)
            if not facts.is_zero(weight)
            for piece in pieces(part, x, facts)
        ]
    if isinstance(law, PointMass):
        place = facts.reduced(to_sympy(law.point))
        return [Piece(S.One, Span(x, place, place, True, facts))]
    if not isinstance(law, Scalar):
        raise InputError(f"expected the law of one number, not {law.math().text[:80]}")
    density, low, high = formulas(law, x)
    span = Span(x, facts.reduced(low), facts.reduced(high), law.discrete, facts)
    if (place := _collapse(density, span)) is not None:
        return [Piece(S.One, span.between(place, place))]
    density = facts.reduced(density)
    return [Piece(density if law.normalised else _normalised(density, span, law), span)]


def _collapse(density: Expr, span: Span) -> Expr | None:
    """With a factor 0^(x - c), all the mass is at c."""
    x, facts = span.x, span.facts
    for factor in Mul.make_args(density):
        if not factor.is_Pow or not factor.exp.has(x) or factor.base.has(x):
            continue
        if (side := facts.sign(facts.reduced(factor.base))) > 0:
            continue
        found = line(facts.reduced(factor.exp), x) if side == 0 and span.discrete else None
        root = canonical(-found[0] / found[1]) if found else S.NaN
        if facts.is_integer(root) and facts.at_most(span.low, root) and facts.at_most(root, span.high):
            return root
        raise Impossible(f"{factor} is not positive")
    return None


def _normalised(density: Expr, span: Span, law: Distribution) -> Expr:
    """The constant is derived afresh. Where that fails, a typed constant that is right serves instead."""
    name, facts = law.math().text[:200], span.facts
    if density.has(S.NaN, S.ComplexInfinity):
        raise Impossible(f"{name} is undefined")
    constant, kernel = density.as_independent(span.x, as_Add=False)
    checked.distribution(law)
    if not constant.could_extract_minus_sign():
        _require_positive(kernel, span, name)
    mark = len(record(facts))
    try:
        total = integral(kernel, S.One, span)
    except NoRule:
        if not _integrates_to_one(density, span):
            raise
        return density
    finally:
        del record(facts)[mark:]
    if total.has(hyper) and _integrates_to_one(density, span):
        return density
    if total.is_infinite or total is S.NaN:
        raise Impossible(f"{name} is not integrable")
    total = tidy(total, facts)
    if len(facts.possible(total)) > 1 and not kernel.has(Min, Max) and span.orientation(kernel) > 0:
        note_positive(total, facts)
    whole = constant * total  # of either sign, it cancels from the result, so samples may vouch for it
    if facts.possible(whole) != POSITIVE and facts.sampled(whole) != POSITIVE and facts.sign(tidy(whole, facts)) <= 0:
        raise Impossible(f"{name} is not positive")
    return kernel / total


def _require_positive(kernel: Expr, span: Span, name: str) -> None:
    """Where one factor may change sign, leave out the parameters that make it negative at an end or in the middle."""
    x, (low, high) = span.x, span.ends
    powers = (factor.as_base_exp() for factor in Mul.make_args(kernel))
    bases = [base for base, count in powers if base.has(x) and not count.is_even]
    unsure = next((base for base in bases if base.is_Add and not span.orientation(base)), None)
    if unsure is None or any(span.orientation(base) <= 0 for base in bases if base != unsure):
        return
    polynomial = coefficients(unsure, x)
    middle = [] if span.discrete or low.is_infinite or high.is_infinite else [(low + high) / 2]
    for place in (low, high, *middle):
        if not place.is_infinite:
            value = unsure.xreplace({x: place})
        else:
            value = polynomial[-1] * sign(place) ** (len(polynomial) - 1) if polynomial else S.Zero
        if not value.has(*SINGULAR) and not span.facts.at_most(S.Zero, value):
            raise Impossible(f"{name} is negative {'towards' if place.is_infinite else 'at'} {place}")


def _integrates_to_one(density: Expr, span: Span) -> bool:
    """Whether quadrature bears out the typed constant, at each of several points."""
    samples = list(span.facts.samples(CHECKS))
    with precision(BITS):
        estimators = (Estimator(span.x, sample, Quadrature(24, careful=True)) for sample in samples)
        totals = (estimator.plain(density, span.low, span.high, span.discrete) for estimator in estimators)
        return bool(samples) and all(total.is_finite() and total.contains(1) for total in totals)


def cells(these: Sequence[Piece], those: Sequence[Piece]) -> Iterator[Cell]:
    """The spans on which the first law has mass. A tie between ends counts as the first law lying inside."""
    for kind in ("continuous", "lattice"):
        yield from _ranges(*([piece for piece in law if _kind(piece) == kind] for law in (these, those)))
    yield from _atoms(these, those)


def _kind(piece: Piece) -> str:
    span = piece.span
    if not span.discrete:
        return "continuous"
    return "atom" if span.low == span.high and not span.facts.is_integer(span.low) else "lattice"


def _ranges(these: list[Piece], those: list[Piece]) -> Iterator[Cell]:
    if not these:
        return
    span = these[0].span
    past = int(span.discrete)  # a range of integers stops before high + 1
    both = [(piece, law) for law, group in ((1, those), (0, these)) for piece in group]
    events = [(piece.span.low, piece, law) for piece, law in both]
    events += [(piece.span.high + past, piece, law) for piece, law in reversed(both)]
    ordered: list[tuple[Expr, Piece, int]] = []
    for event in events:
        place = len(ordered)
        while (
            place and ordered[place - 1][1] is not event[1] and not span.facts.at_most(ordered[place - 1][0], event[0])
        ):
            place -= 1
        ordered.insert(place, event)
    active: tuple[dict[int, Expr], dict[int, Expr]] = {}, {}
    for (low, piece, law), (stop, _, _) in zip(ordered, ordered[1:]):
        if active[law].pop(id(piece), None) is None:
            active[law][id(piece)] = piece.density
        if active[0] and low != stop:
            yield Cell(Add(*active[0].values()), Add(*active[1].values()), span.between(low, stop - past))


def _atoms(these: Sequence[Piece], those: Sequence[Piece]) -> Iterator[Cell]:
    atoms = [[piece for piece in law if _kind(piece) == "atom"] for law in (these, those)]
    symbolic = any(atom.span.low.free_symbols for law in atoms for atom in law)
    if symbolic and any(_kind(piece) == "lattice" for piece in (*these, *those)):
        raise Undecided("a point mass at a symbol may or may not fall on an integer; name the symbol in integers")
    for span in {atom.span.low: atom.span for atom in atoms[0]}.values():
        p, q = ([a.density for a in law if span.facts.is_zero(a.span.low - span.low)] for law in atoms)
        yield Cell(Add(*p), Add(*q), span)
