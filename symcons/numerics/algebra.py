"""Terms in a collected form that suits evaluation: flat sums and products, with like parts merged.

The form has no `neg`, `/` or `sqrt`, and one more head, `logabs`, for log|a|. Collecting may fill a hole, as in x/x,
and otherwise keeps the value wherever the term is defined.
"""

import math
from collections.abc import Callable
from fractions import Fraction

from proofs_check.terms import App, Num, Term, Var, lift

ZERO, ONE, MINUS_ONE, HALF = lift(0), lift(1), lift(-1), lift(Fraction(1, 2))
PI = App("pi")
MAX_FOLDED_BITS = 4096
MAX_FOLDED_FACTORIAL = 32


def operands(term: Term, head: str) -> tuple[Term, ...]:
    """The summands or the factors of a term, which may be its only one."""
    return term.args if isinstance(term, App) and term.head == head else (term,)


def depends(term: Term, variable: Term) -> bool:
    if isinstance(term, App):
        return any(depends(arg, variable) for arg in term.args)
    return type(term) is type(variable) and term == variable


def _joined(head: str, parts: list[Term], empty: Term) -> Term:
    return App(head, tuple(parts)) if len(parts) > 1 else parts[0] if parts else empty


def coefficient_and_rest(term: Term) -> tuple[Fraction, Term]:
    first, *others = operands(term, "*")
    return (first.value, _joined("*", others, ONE)) if isinstance(first, Num) else (Fraction(1), term)


def base_and_exponent(term: Term) -> tuple[Term, Term]:
    return (term.args[0], term.args[1]) if isinstance(term, App) and term.head == "**" else (term, ONE)


def _times(coefficient: Fraction, rest: Term) -> Term:
    if rest == ONE:
        return Num(coefficient)
    return rest if coefficient == 1 else App("*", (Num(coefficient), *operands(rest, "*")))


def add(*terms: Term) -> Term:
    collected: dict[Term, Fraction] = {}
    for term in terms:
        for coefficient, rest in map(coefficient_and_rest, operands(term, "+")):
            collected[rest] = collected[rest] + coefficient if rest in collected else coefficient
    return _joined("+", [_times(c, rest) for rest, c in collected.items() if c], ZERO)


def mul(*terms: Term) -> Term:
    coefficient, exponents, exponentials = Fraction(1), dict[Term, list[Term]](), []
    for factor in (factor for term in terms for factor in operands(term, "*")):
        if isinstance(factor, Num):
            coefficient *= factor.value
        elif isinstance(factor, App) and factor.head == "exp":
            exponentials.append(factor.args[0])
        else:
            base, exponent = base_and_exponent(factor)
            exponents.setdefault(base, []).append(exponent)
    merged = [power(base, each[0] if len(each) == 1 else add(*each)) for base, each in exponents.items()]
    factors: list[Term] = []
    for factor in [*merged, exp(add(*exponentials))] if exponentials else merged:
        number, rest = coefficient_and_rest(factor)
        coefficient *= number
        factors += [] if rest == ONE else operands(rest, "*")
    if not coefficient:
        return ZERO
    product = _joined("*", factors, ONE)
    if coefficient != 1 and len(summands := operands(product, "+")) > 1:
        return App("+", tuple(_times(coefficient * c, rest) for c, rest in map(coefficient_and_rest, summands)))
    return _times(coefficient, product)


def sub(left: Term, right: Term) -> Term:
    return add(left, mul(MINUS_ONE, right))


def div(top: Term, bottom: Term) -> Term:
    return mul(top, power(bottom, MINUS_ONE))


def is_integer(term: Term) -> bool:
    return isinstance(term, Num) and term.value.denominator == 1


def power(base: Term, exponent: Term) -> Term:
    if exponent == ONE:
        return base
    if exponent == ZERO or base == ONE:
        return ONE
    match base, exponent:
        case Num(value), Num(count) if not value and count > 0:
            return ZERO
        case Num(value), Num(count) if value and is_integer(exponent):
            size = max(value.numerator.bit_length(), value.denominator.bit_length())
            if size * abs(count) <= MAX_FOLDED_BITS or count == -1:
                return Num(value**count.numerator)
        case App("exp", (argument,)), _:
            return exp(mul(argument, exponent))
        case App("*", factors), _ if is_integer(exponent):
            return mul(*(power(factor, exponent) for factor in factors))
        case App("**", (inner, first)), _ if is_integer(exponent):
            return power(inner, mul(first, exponent))
    return App("**", (base, exponent))


def exp(term: Term) -> Term:
    return ONE if term == ZERO else App("exp", (term,))


def log(term: Term) -> Term:
    """Factors that are certainly positive are taken out."""
    taken, kept = [], []
    for factor in operands(term, "*"):
        match factor:
            case App("exp", (argument,)):
                taken.append(argument)
            case App("**", (base, Num(value) as exponent)) if value.denominator != 1:
                taken.append(mul(exponent, log(base)))
            case App("**", (Num(value) as base, exponent)) if value > 0:
                taken.append(mul(exponent, log(base)))
            case _:
                kept.append(factor)
    rest = _joined("*", kept, ONE)
    return add(*taken, ZERO if rest == ONE else App("log", (rest,)))


def logabs(term: Term) -> Term:
    """log|term|, as a sum over its factors."""
    match term:
        case Num(value):
            return log(Num(abs(value)))
        case App("*", factors):
            return add(*map(logabs, factors))
        case App("**", (base, exponent)):
            return mul(exponent, logabs(base))
        case App("exp", (argument,)):
            return argument
        case App("Abs", (argument,)):
            return logabs(argument)
        case App("+", summands):  # 1 - 1/(1 + a) would cancel for small a
            for base, exponent in (base_and_exponent(f) for summand in summands for f in operands(summand, "*")):
                if exponent == MINUS_ONE and len(operands(base, "+")) > 1:
                    numerator = add(*(mul(summand, base) for summand in summands))
                    if len(operands(numerator, "+")) < len(summands):
                        return sub(logabs(numerator), logabs(base))
    return App("logabs", (term,))


def _sum(*terms: Term) -> Term:
    """A sum, with the likes of 1 + erf(a) and 1 - cos(a) in forms that do not cancel."""
    total = add(*terms)
    match sorted(map(coefficient_and_rest, operands(total, "+")), key=lambda part: part[1] != ONE):
        case [(c, Num()), (d, App("erf", (a,)))] if abs(c) == abs(d):
            return mul(Num(c), App("erfc", (mul(Num(-d / c), a),)))
        case [(c, Num()), (d, App("erfc", (a,)))] if c == -2 * d:
            return mul(Num(-d), App("erfc", (mul(MINUS_ONE, a),)))
        case [(c, Num()), (d, App("tanh", (a,)))] if abs(c) == abs(d):
            return div(Num(2 * c), add(ONE, exp(mul(Num(-2 * d / c), a))))
        case [(c, Num()), (d, App("cos", (a,)))] if abs(c) == abs(d):
            return mul(Num(2 * c), power(_sine(mul(HALF, a), int(c == d)), lift(2)))
        case [(c, Num()), (d, App("cosh", (a,)))] if c == -d:
            return mul(Num(2 * d), power(App("sinh", (mul(HALF, a),)), lift(2)))
    return total


def _sine(angle: Term, quarters: int) -> Term:
    """sin(angle + quarters*pi/2). Whole quarter turns are taken out, so that a zero at a multiple of pi is exact."""
    for coefficient, rest in map(coefficient_and_rest, operands(angle, "+")):
        if rest == PI and (2 * coefficient).denominator == 1:
            angle, quarters = sub(angle, _times(coefficient, PI)), quarters + int(2 * coefficient)
    value = lift(quarters % 2) if angle == ZERO else App(("sin", "cos")[quarters % 2], (angle,))
    return mul(MINUS_ONE, value) if quarters % 4 >= 2 else value


def _gamma(*summands: Term) -> Term:
    argument = add(*summands)
    if isinstance(argument, Num) and argument.value in range(1, MAX_FOLDED_FACTORIAL):
        return lift(math.factorial(int(argument.value) - 1))
    return App("gamma", (argument,))


_BUILDERS: dict[str, Callable[..., Term]] = {
    "+": _sum,
    "*": mul,
    "/": div,
    "**": power,
    "neg": lambda a: mul(MINUS_ONE, a),
    "sqrt": lambda a: power(a, HALF),
    "E": lambda: exp(ONE),
    "exp": exp,
    "log": log,
    "logabs": logabs,
    "Abs": lambda a: Num(abs(a.value)) if isinstance(a, Num) else App("Abs", (a,)),
    "sin": lambda a: _sine(a, 0),
    "cos": lambda a: _sine(a, 1),
    "tan": lambda a: div(_sine(a, 0), _sine(a, 1)),
    "gamma": _gamma,
    "factorial": lambda n: _gamma(n, ONE),
    "beta": lambda a, b: div(mul(_gamma(a), _gamma(b)), _gamma(a, b)),
    "binomial": lambda n, k: div(_gamma(n, ONE), mul(_gamma(k, ONE), _gamma(sub(n, k), ONE))),
}


def build(head: str, *args: Term) -> Term:
    """The function applied to collected arguments, collected in its turn."""
    return _BUILDERS[head](*args) if head in _BUILDERS else App(head, args)


def collected(term: Term, variable: Term | None = None, value: Term = ZERO) -> Term:
    """The collected form, with `value` in place of `variable` if one is given."""
    if isinstance(term, App):
        return build(term.head, *(collected(arg, variable, value) for arg in term.args))
    if isinstance(term, Num):
        return Num(term.value)
    return value if term == variable else term


def derivative(term: Term, variable: Var) -> Term | None:
    """The derivative of a collected term, or None if one of its functions has no rule here."""
    if not isinstance(term, App) or not depends(term, variable):
        return ONE if term == variable else ZERO
    slopes = [slope for arg in term.args if (slope := derivative(arg, variable)) is not None]
    if len(slopes) < len(term.args):
        return None
    match term:
        case App("+"):
            return add(*slopes)
        case App("*", factors):
            return add(*(mul(*factors[:i], slope, *factors[i + 1 :]) for i, slope in enumerate(slopes)))
        case App("**", (base, exponent)):
            by_base = mul(exponent, power(base, sub(exponent, ONE)), slopes[0])
            return add(by_base, mul(term, log(base), slopes[1]))
        case App("total", (_, data)):
            return App("total", (slopes[0], data))
        case App("besseli", (Num(order), argument)) if order >= 1 or not order:
            neighbours = (App("besseli", (Num(abs(order + step)), argument)) for step in (-1, 1))
            return mul(HALF, add(*neighbours), slopes[1])
        case App("polygamma", (Num(order), argument)):
            return mul(App("polygamma", (Num(order + 1), argument)), slopes[1])
        case App(head, (argument,)) if head in _SLOPES:
            return mul(_SLOPES[head](argument), slopes[0])
    return None


_SLOPES: dict[str, Callable[[Term], Term]] = {
    "exp": exp,
    "log": lambda a: div(ONE, a),
    "logabs": lambda a: div(ONE, a),
    "sin": lambda a: _sine(a, 1),
    "cos": lambda a: _sine(a, 2),
    "sinh": lambda a: App("cosh", (a,)),
    "cosh": lambda a: App("sinh", (a,)),
    "tanh": lambda a: power(App("cosh", (a,)), lift(-2)),
    "atan": lambda a: div(ONE, add(ONE, mul(a, a))),
    "erf": lambda a: mul(lift(2), power(PI, lift(Fraction(-1, 2))), exp(mul(MINUS_ONE, a, a))),
    "erfc": lambda a: mul(lift(-2), power(PI, lift(Fraction(-1, 2))), exp(mul(MINUS_ONE, a, a))),
    "gamma": lambda a: mul(App("gamma", (a,)), App("digamma", (a,))),
    "trigamma": lambda a: App("polygamma", (lift(2), a)),
    "loggamma": lambda a: App("digamma", (a,)),
    "digamma": lambda a: App("trigamma", (a,)),
}
