"""A formula as a textbook would print it: the shortest of a few arrangements."""

from collections.abc import Iterable
from functools import lru_cache

from sympy import Add, E, Mul, Pow, S, beta, cos, exp, gamma, log, loggamma, sin, sqrt
from sympy.simplify.fu import TR10i

from symcons.calculus.algebra.facts import Facts
from symcons.calculus.algebra.polynomials import Expr, Polynomial, Ratio, canonical, ratio
from symcons.calculus.algebra.powers import Powers, normal, remembered

MAX_REGROUPED = 40  # terms; a longer polynomial is unreadable in any order


@lru_cache(maxsize=8192)
def size(expr: Expr) -> int:
    """About how many signs it takes to write."""
    if expr.is_Rational:
        return (abs(expr.p) != 1) + (expr.q != 1)
    if expr.is_Pow and expr.exp.is_Rational:
        return size(expr.base) + 2 * (abs(expr.exp) != 1) + expr.base.is_Add
    if expr.is_Mul:
        return sum(size(arg) + arg.is_Add for arg in expr.args)
    return sum(map(size, expr.args)) + (len(expr.args) if expr.is_Add else 2)


def tidy(expr: Expr, facts: Facts) -> Expr:
    if expr.is_Atom or expr.has(S.Infinity, S.NegativeInfinity, S.NaN, S.ComplexInfinity):
        return expr
    return _arranged(normal(expr, facts), facts)


@remembered
def _arranged(expr: Expr, facts: Facts) -> Expr:
    if expr.is_Atom:
        return expr
    result = _Layout(facts).with_square(ratio(expr))
    return TR10i(result) if result.has(sin) and result.has(cos) else result


class _Layout:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts

    def ratio(self, whole: Ratio) -> Expr:
        """As a sum over its special functions, or as a product, whichever is shorter."""
        self.facts.deadline.check()
        if len(whole.top) <= 1:
            return self.product(whole)
        below = _shared_variables(whole)
        special = {place for place, atom in enumerate(whole.atoms) if not atom.is_Symbol and place not in below}
        groups = whole.grouped(special.__contains__)
        if len(groups) == 1:
            return min(self.product(whole), self.by_denominator(whole), key=size)
        summed = self.joined_logs(self.summand(whole, key, top) for key, top in groups.items())
        content, factors = whole.factors()
        if len(factors) == 1 or all(len(top) > 1 for top in groups.values()) and len(whole.top) > MAX_REGROUPED:
            return summed
        return min(summed, self.product(whole), key=size)

    def with_square(self, whole: Ratio) -> Expr:
        """The shorter of the plain layout and those that complete a square, as in (m - E log X)^2 + Var log X."""
        best = self.ratio(whole)
        for place, atom in enumerate(whole.atoms if 4 < len(whole.top) <= MAX_REGROUPED else ()):
            if not atom.is_Symbol or whole.top.degrees()[place] != 2 or whole.bottom.degrees()[place]:
                continue
            slope = whole.top.derivative(place)
            curvature = slope.derivative(place)
            square, rest = (
                whole.over(slope * slope, 2 * curvature * whole.bottom),
                2 * curvature * whole.top - slope * slope,
            )
            if len(curvature) == 1 and len(slope) > 2 and len(rest) < len(whole.top) - len(slope):
                return min(
                    best, self.product(square) + self.ratio(whole.over(rest, 2 * curvature * whole.bottom)), key=size
                )
        return best

    def summand(self, whole: Ratio, key: tuple[int, ...], coefficient: Polynomial) -> tuple[Expr, Expr]:
        """A coefficient, and the logarithm that it multiplies, if any."""
        part = whole.over(coefficient * whole.top.context().term(exp_vec=key), whole.bottom)
        places = [i for i, count in enumerate(key) if count and (part.top.degrees()[i] or part.bottom.degrees()[i])]
        if len(places) != 1 or not isinstance(whole.atoms[place := places[0]], log | loggamma):
            return self.ratio(part), S.One
        if part.top.degrees()[place] != 1:
            return self.ratio(part), S.One
        return self.ratio(whole.over(part.top / part.top.context().gen(place), part.bottom)), whole.atoms[place]

    def joined_logs(self, summands: Iterable[tuple[Expr, Expr]]) -> Expr:
        """p log p - p log q is p log(p/q)."""
        plain: list[Expr] = []
        groups: dict[tuple[Expr, type], tuple[Expr, Powers]] = {}
        for coefficient, atom in summands:
            if atom is S.One:
                plain.append(coefficient)
                continue
            key = canonical(coefficient)
            side = -1 if (canonical(-key), atom.func) in groups else 1
            groups.setdefault((canonical(side * key), atom.func), (coefficient, {}))[1][atom.args[0]] = S(side)
        if unit := groups.get((S.One, log)) or groups.get((S.NegativeOne, log)):  # 2 log 2 joins a plain logarithm
            for key, (multiple, parts) in list(groups.items()):
                if key[1] is log and multiple in (2, 3, -2, -3) and all(base.is_Rational for base in parts):
                    unit[1].update({base: side * multiple * unit[0] for base, side in groups.pop(key)[1].items()})
        for (_, function), (coefficient, parts) in groups.items():
            negative = coefficient.could_extract_minus_sign() or self.facts.orientation(coefficient) < 0
            if negative and min(parts.values()) < 0 and self.facts.orientation(coefficient) <= 0:
                coefficient, parts = -coefficient, {argument: -side for argument, side in parts.items()}
            plain.append(coefficient * self.logarithm(function, parts))
        return Add(*plain)

    def logarithm(self, function: type, parts: Powers) -> Expr:
        if function is log:
            return _log_of({_arranged(argument, self.facts): side for argument, side in parts.items()})
        gammas = _with_betas({gamma(argument): side for argument, side in parts.items()})
        betas = {base: side for base, side in gammas.items() if isinstance(base, beta)}
        rest = [side * self.atom(loggamma(g.args[0])) for g, side in gammas.items() if isinstance(g, gamma)]
        return Add(_log_of(betas), *rest)

    def by_denominator(self, whole: Ratio) -> Expr:
        """Fractions that each have as small a denominator as plain grouping gives."""
        below = _shared_variables(whole)
        context = whole.top.context()
        fractions: dict[str, Ratio] = {}
        for key, top in whole.grouped(lambda place: place not in below).items():
            part = whole.over(top * context.term(exp_vec=key), whole.bottom)
            singles = [context.term(c, d) for d, c in part.top.terms()] if len(part.bottom) == 1 else [part.top]
            for piece in (whole.over(single, part.bottom) for single in singles):
                lead = piece.bottom.leading_coefficient()
                earlier = fractions.get(name := str(piece.bottom / lead))
                total = piece.top / lead + (earlier.top if earlier else 0)
                fractions[name] = Ratio(total, piece.bottom / lead, whole.atoms)
        return Add(*map(self.product, fractions.values()))

    def product(self, whole: Ratio) -> Expr:
        if whole.top.is_zero():
            return S.Zero
        content, factors = self.oriented(whole)
        sums: list[Expr] = []
        parts: Powers = {}
        for factor, count in factors:
            shown = whole.expr(factor)
            if len(factor) == 1 or any(atom.is_Pow and atom.base == shown for atom in whole.atoms):
                base, exponent = shown.as_base_exp()
                parts[base] = parts.get(base, S.Zero) + exponent * count
            else:
                sums.append(self.polynomial(whole, factor) ** count)
        return _times(content, *sums, *self.assembled(parts))

    def oriented(self, whole: Ratio) -> tuple[Expr, list[tuple[Polynomial, int]]]:
        """Factors are positive where their sign is known, and a difference of unknown sign takes up a minus."""
        content, factors = whole.factors()
        sides = [self.facts.orientation(whole.expr(f)) if len(f) > 1 else 1 for f, _ in factors]
        content *= (-1) ** sum(count % 2 for (_, count), side in zip(factors, sides) if side < 0)
        free = [i for i, (f, count) in enumerate(factors) if not sides[i] and count % 2 and _is_mixed(f)]
        if content < 0 and free:
            content, sides[free[0]] = -content, -1
        return content, [(-f if side < 0 else f, count) for (f, count), side in zip(factors, sides)]

    def assembled(self, parts: Powers) -> list[Expr]:
        """Powers with one exponent share it: (s1/s2)^a."""
        factors = []
        shared: dict[Expr, list[Expr]] = {}
        for base, exponent in _with_betas(self.absorbed(parts)).items():
            exponent = canonical(exponent)
            if base is E:
                factors.append(exp(_arranged(exponent, self.facts)))
            elif exponent.is_Integer:
                factors.append(self.atom(base) ** exponent)
            elif exponent.is_Rational and exponent.q == 2:
                shared.setdefault(S.Half, []).append(self.atom(base) ** exponent.p)
            else:
                side = -1 if exponent.could_extract_minus_sign() else 1
                shared.setdefault(canonical(side * exponent), []).append(self.atom(base) ** side)
        for exponent, bases in shared.items():
            inner, power = _times(*bases), _arranged(exponent, self.facts)
            if all(base.is_Pow and base.exp < 0 for base in bases):
                inner, power = 1 / inner, -power
            factors.append(sqrt(inner) if power is S.Half else inner**power)
        return factors

    def absorbed(self, parts: Powers) -> Powers:
        """A sum to a symbolic power takes in the bases whose exponents are multiples of its own, if that is shorter."""
        for base, exponent in parts.items():
            if not base.is_Add or exponent.is_Rational:
                continue
            shares = {
                b: canonical(e / exponent) for b, e in parts.items() if b is not E and b != base and not e.is_Rational
            }
            shares = {b: share for b, share in shares.items() if share.is_Rational and share < 0}
            if shares and all(base.free_symbols >= b.free_symbols for b in shares) and base.has(Pow):
                whole = tidy(base * Mul(*[b**share for b, share in shares.items()]), self.facts)
                if size(whole) < size(self.atom(base)):
                    return {b: e for b, e in parts.items() if b != base and b not in shares} | {whole: exponent}
        return parts

    def atom(self, expr: Expr) -> Expr:
        if not expr.is_Function:
            return _arranged(expr, self.facts) if expr.is_Add or expr.is_Mul else expr
        if type(expr).__name__ == "hyper":
            return expr.func(expr.ap, expr.bq, _arranged(expr.argument, self.facts))
        args = [_arranged(arg, self.facts) for arg in expr.args] if not expr.is_Piecewise else expr.args
        return expr if tuple(args) == expr.args else expr.func(*args, evaluate=False)

    def polynomial(self, whole: Ratio, factor: Polynomial) -> Expr:
        """An irreducible polynomial: by its special functions, in unrelated parts, or by powers of one symbol."""
        one = factor.context().constant(1)
        part = Ratio(factor, one, whole.atoms)
        used = [place for place, degree in enumerate(factor.degrees()) if degree > 0]
        special = {place for place in used if not whole.atoms[place].is_Symbol}
        if special:
            return self.joined_logs(self.summand(part, k, top) for k, top in part.grouped(special.__contains__).items())
        best = whole.expr(factor)
        if not 2 < len(factor) <= MAX_REGROUPED or factor.total_degree() == 1:
            return best
        splits = [_unrelated(factor)] + [
            [top * factor.context().term(exp_vec=key) for key, top in part.grouped(place.__eq__).items()]
            for place in used * (len(factor) <= 12)
        ]
        scored = [(sum(map(_length, pieces)), place) for place, pieces in enumerate(splits) if len(pieces) > 1]
        if not scored:
            return best
        pieces = splits[min(scored)[1]]
        return min(best, Add(*[self.product(Ratio(piece, one, whole.atoms)) for piece in pieces]), key=size)


def _log_of(parts: Powers) -> Expr:
    side = 1 if any(exponent > 0 for exponent in parts.values()) else -1
    return side * log(Mul(*[base ** (side * exponent) for base, exponent in parts.items()]))


def _times(*factors: Expr) -> Expr:
    """A product in which a number does not spread over a sum, as SymPy would have it."""
    number, rest = Mul(*[f for f in factors if f.is_Rational]), Mul(*[f for f in factors if not f.is_Rational])
    return Mul(number, rest, evaluate=False) if rest.is_Add and abs(number) != 1 else number * rest


def _length(polynomial: Polynomial) -> int:
    """A quick stand-in for the size of the factored polynomial."""
    return sum(len(f) - 1 + sum(bool(d) for degrees in f.monoms() for d in degrees) for f, _ in polynomial.factor()[1])


def _is_mixed(polynomial: Polynomial) -> bool:
    return any(coefficient < 0 for coefficient in polynomial.coeffs())


def _shared_variables(whole: Ratio) -> set[int]:
    """The places of the atoms in the denominator's factors of more than one term."""
    rest = whole.bottom / whole.bottom.term_content()
    return {place for place, degree in enumerate(rest.degrees()) if degree > 0}


def _unrelated(polynomial: Polynomial) -> list[Polynomial]:
    """Summands that share no variable."""
    groups: list[tuple[set[int], Polynomial]] = []
    for degrees, coefficient in polynomial.terms():
        places = {place for place, degree in enumerate(degrees) if degree}
        term = polynomial.context().term(coefficient, degrees)
        touching = [group for group in groups if group[0] & places]
        groups = [group for group in groups if not group[0] & places]
        groups.append((places.union(*(g[0] for g in touching)), sum((g[1] for g in touching), term)))
    return [part for _, part in groups]


def _with_betas(parts: Powers) -> Powers:
    """Gamma(a) Gamma(b) / Gamma(a + b) is B(a, b)."""
    gammas = [base for base in parts if isinstance(base, gamma)]
    for place, first in enumerate(gammas):
        for second in gammas[place + 1 :]:
            for total in gammas:
                exponent = parts[first]
                if parts[second] == exponent == -parts[total] and first.args[0] + second.args[0] == total.args[0]:
                    rest = {base: e for base, e in parts.items() if base not in (first, second, total)}
                    return _with_betas(rest) | {
                        beta(*sorted((first.args[0], second.args[0]), key=str), evaluate=False): exponent
                    }
    return parts
