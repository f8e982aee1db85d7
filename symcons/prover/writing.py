"""Normal forms back into terms, arranged as an author would write them."""

from fractions import Fraction

from flint import arb, fmpq

from proofs_check.factoring import factor, raised
from proofs_check.polynomials import NOUGHT, ONE, Atom, Exponent, Monomial, Poly, rational, single, total
from proofs_check.signs import OPS, Signs
from proofs_check.terms import App, Num, Relation, Term, Var, call, lift, subterms

PLAIN_DIGITS = 40


def written(poly: Poly) -> Term:
    """Positive terms come first, and the constant stands before a single negative term: `1 - p`."""
    order = sorted(poly.terms.items(), key=lambda term: (term[1] < 0, not term[0] and _has_other_positive(poly)))
    terms = [_product(monomial, coefficient) for monomial, coefficient in order]
    return App("+", tuple(terms)) if len(terms) > 1 else terms[0] if terms else lift(0)


def _has_other_positive(poly: Poly) -> bool:
    return any(monomial and (c > 0) == (poly.offset > 0) for monomial, c in poly.terms.items())


def compared(poly: Poly, signs: Signs) -> Relation:
    """`poly op 0`."""
    return Relation(written(poly), OPS[signs], lift(0))


def balanced(poly: Poly, signs: Signs) -> Relation:
    """The same fact with its negative terms on the right: `x >= 1`."""
    left = Poly(term for term in poly.terms.items() if term[1] > 0)
    if left.is_rational and not poly.is_rational:
        op = OPS[signs].translate(str.maketrans("<>", "><"))
        return Relation(written(left - poly), op, written(left))
    return Relation(written(left), OPS[signs], written(left - poly))


def tidied(poly: Poly) -> Term:
    """For display: logarithms with a common weight become one, and the other terms take their shortest form."""
    groups = log_groups(poly)
    if any(atom.head == "log" and atom.names for weight, _ in groups for atom in weight.atoms):
        groups = []
    parts = [_weighted_log(weight, logs) for weight, logs in groups]
    if rest := poly - total(weight * logs for weight, logs in groups):
        product = factored(rest) if len(rest.terms) > 2 else None
        forms = [_fractions(rest)] + ([[product]] if product else [])
        parts += min(forms, key=lambda form: sum(len(list(subterms(term))) for term in form))
    parts.sort(key=lambda part: isinstance(part, App) and part.head == "neg")
    return App("+", tuple(parts)) if len(parts) > 1 else parts[0] if parts else lift(0)


def _unsigned(poly: Poly) -> tuple[bool, Poly]:
    """Whether all the terms are negative, and the polynomial without that sign."""
    negated = all(coefficient < 0 for coefficient in poly.terms.values())
    return negated, -poly if negated else poly


def _weighted_log(weight: Poly, logs: Poly) -> Term:
    (first, weight), (second, logs) = _unsigned(weight), _unsigned(logs)
    powers = [(_power(written(m[0][0].args[0]), abs(as_fraction(c))), c > 0) for m, c in logs.terms.items()]
    above, below = ([power for power, is_above in powers if is_above == side] for side in (True, False))
    part = call("log", _joined(above) / _joined(below) if below else _joined(above))
    part = part if weight == ONE else written(weight) * part
    return -part if first != second else part


def _fractions(poly: Poly) -> list[Term]:
    """The terms, with those over the same brackets as one fraction."""
    numerators: dict[Monomial, Poly] = {}
    for monomial, coefficient in poly.terms.items():
        below = tuple((atom, -exponent) for atom, exponent in monomial if exponent < 0 and atom.head == "group")
        above = single(tuple(power for power in monomial if power[0] not in dict(below))) * coefficient
        numerators[below] = numerators.get(below, NOUGHT) + above
    plain = written(whole) if (whole := numerators.pop((), NOUGHT)) else None
    parts = list(plain.args) if isinstance(plain, App) and plain.head == "+" else [plain] if plain else []
    for below, numerator in numerators.items():
        negated, numerator = _unsigned(numerator)
        part = written(numerator) / _product(below, fmpq(1))
        parts.append(-part if negated else part)
    return parts


def factored(poly: Poly) -> Term | None:
    """As a quotient of products, unless it has but one factor."""
    scale, factors = factor(poly)
    if not scale or [exponent for _, exponent in factors] in ([], [1]):
        return None
    above, below = _integer(abs(int(scale.p))), _integer(int(scale.q))
    for base, exponent in sorted(factors, key=lambda part: len(part[0].terms)):
        if scale < 0 and exponent == 1 and len(base.terms) > 1:
            scale, base = -scale, -base
        is_exp = base.atom is not None and base.atom.head == "exp"
        count = max(exponent, -exponent)
        power = (
            written(raised(base, count))
            if is_exp
            else _power(tidied(base) if log_groups(base) else written(base), count)
        )
        (above if exponent > 0 else below).append(power)
    size = _joined(above) / _joined(below) if below else _joined(above)
    return -size if scale < 0 else size


def _integer(number: int) -> list[Term]:
    """As factors: none for 1, and a power of ten apart where the number is long."""
    zeros = 0
    while number.bit_length() > 3 * PLAIN_DIGITS and number % 10 ** (zeros + 1) == 0:
        zeros += 100 if number % 10 ** (zeros + 100) == 0 else 1
    if zeros < 10:
        return [lift(number)] * (number != 1)
    return [*_integer(number // 10**zeros), lift(10) ** zeros]


def _product(monomial: Monomial, coefficient: fmpq) -> Term:
    above, below = _integer(abs(int(coefficient.p))), _integer(int(coefficient.q))
    for atom, exponent in sorted(monomial, key=lambda power: (bool(power[0].names), power[0].head != "var")):
        if atom.head != "exp":
            (above if exponent > 0 else below).append(_power(_atom(atom), max(exponent, -exponent)))
    for power, sign in _exponentials(exponent_of(monomial)):
        (above if sign > 0 else below).append(power)
    size = _joined(above) / _joined(below) if below else _joined(above)
    return -size if coefficient < 0 else size


def _exponentials(exponent: Poly) -> list[tuple[Term, int]]:
    """exp(n log u) is u^n, and exp(loggamma(u)) is gamma(u). Each factor comes with its side of the fraction."""
    factors: list[tuple[Term, int]] = []
    for atom in exponent.atoms:
        count, rest = exponent.linear_in(atom)
        if atom.head == "log" and count:
            factors.append((written(atom.args[0]) ** written(count), 1))
        elif atom.head == "loggamma" and count and count.is_rational:
            gamma = call("gamma", written(atom.args[0]))
            factors.append((_power(gamma, abs(as_fraction(count.offset))), 1 if count.offset > 0 else -1))
        else:
            continue
        exponent = rest
    if exponent.is_rational and abs(exponent.offset) == 1:
        return [(App("E"), int(exponent.offset.p)), *factors]
    return factors + [(call("exp", written(exponent)), 1)] * bool(exponent)


def _joined(factors: list[Term]) -> Term:
    return App("*", tuple(factors)) if len(factors) > 1 else factors[0] if factors else lift(1)


def _power(base: Term, exponent: Exponent) -> Term:
    return base if exponent == 1 else call("sqrt", base) if 2 * exponent == 1 else base ** Num(Fraction(exponent))


def _atom(atom: Atom) -> Term:
    args = [written(arg) for arg in atom.args]
    match atom.head:
        case "var":
            return Var(str.__str__(atom))
        case "group":
            return args[0]
        case "power":
            return args[0] ** args[1]
        case "parity":
            return (-lift(1)) ** args[0]
        case "rgamma":
            return 1 / call("gamma", args[0])
        case "polygamma" if not atom.args[0]:
            return call("digamma", args[1])
    return call(atom.head, *args)


def exponent_of(monomial: Monomial) -> Poly:
    """The logarithm of the monomial's exponential part."""
    return total(atom.args[0] * rational(exponent) for atom, exponent in monomial if atom.head == "exp")


def log_groups(poly: Poly) -> list[tuple[Poly, Poly]]:
    """Weights, each with the sum of the logarithms that it multiplies: p log(p) - p log(q) is p log(p/q)."""
    groups: dict[Poly, Poly] = {}
    for atom in poly.atoms:
        if atom.head == "log" and atom.names and (weight := poly.linear_in(atom)[0]):
            scale, weight = weight.primitive
            groups[weight] = groups.get(weight, NOUGHT) + of_atom(atom) * scale
    return [(weight * (size := abs(logs.primitive[0])), logs * (1 / size)) for weight, logs in groups.items()]


def of_atom(atom: Atom, exponent: Exponent = 1) -> Poly:
    return single(((atom, exponent),))


def midpoint(ball: arb) -> fmpq:
    mantissa, exponent = ball.mid().man_exp()
    return fmpq(2) ** int(exponent) * mantissa


def as_fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))
