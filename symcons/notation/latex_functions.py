"""Functions in LaTeX: the elementary ones, the special ones that a letter names, moments, and opaque ones."""

import dataclasses
from functools import reduce
from typing import TYPE_CHECKING

from proofs_check.functions import FUNCTIONS
from proofs_check.terms import App, Num, Term, Var, call, lift, substitute
from symcons.notation import latex_calculus as calculus, latex_names as names
from symcons.notation.forms import derivative, evaluated, free_variables, fresh, joined
from symcons.notation.latex_tokens import SPACED, refuse
from symcons.notation.reading import as_term
from symcons.notation.symbols import FUNCTION_COMMANDS

if TYPE_CHECKING:
    from symcons.notation.latex_grammar import Grammar

BRACKETS = {"(": ")", "[": "]", r"\{": r"\}"}
COMPOSITES = {
    "cot": "cos(x)/sin(x)", "sec": "1/cos(x)", "csc": "1/sin(x)", "coth": "cosh(x)/sinh(x)", "sech": "1/cosh(x)",
    "logit": "log(x/(1 - x))", "sign": "x/Abs(x)", "Phi": "(1 + erf(x/sqrt(2)))/2",
}  # fmt: skip
# A letter, and the number of its arguments, that custom gives a meaning.
SPECIAL = {
    ("Gamma", 1): "gamma", ("B", 2): "beta", ("psi", 1): "digamma", ("zeta", 1): "zeta", ("Phi", 1): "Phi",
    ("W", 1): "LambertW", ("I_#", 2): "besseli", ("psi^(#)", 2): "polygamma",
}  # fmt: skip
ONLY_UPRIGHT = ("LambertW", "besseli")
MOMENTS = {
    "E": "Expectation", "Ebb": "Expectation", "Var": "Variance", "var": "Variance", "Vbb": "Variance",
    "Cov": "Covariance", "cov": "Covariance",
}  # fmt: skip


def _known(head: str, *args: Term) -> Term:
    return substitute(as_term(COMPOSITES[head]), {"x": args[0]}) if head in COMPOSITES else App(head, args)


def elementary(reader: "Grammar") -> Term:
    r"""`\log^2 n`, `\log_b(x)`, `\exp[...]`, `\max\{a, b\}`."""
    command = reader.take()
    head = FUNCTION_COMMANDS[command]
    scripts: dict[str, Term] = {}
    while sign := reader.accept(*({"_", "^"} - set(scripts))):
        if sign == "_" and head != "log":
            refuse(f"{command} over a range is not read")
        scripts[sign] = reader.argument()
    if head in ("Min", "Max"):
        return reduce(lambda left, right: call(head, left, right), _extremes(reader, command))
    power = scripts.get("^")
    if isinstance(power, App) and power.head == "neg":
        if power != -lift(1) or "a" + head not in FUNCTIONS:
            refuse(f"a negative power of {command} may mean its inverse")
        head, power = "a" + head, None
    operand = _operand(reader, command)
    if head in ("sin", "cos", "tan") and isinstance(operand, Num):
        reader.conventions.append("the angle is taken to be in radians")
    value = _known(head, operand)
    if "_" in scripts:
        value = value / call("log", scripts["_"])
    return value if power is None else value**power


def _extremes(reader: "Grammar", command: str) -> list[Term]:
    pattern, args = arguments(reader)
    if len(args) < 2 or pattern != ", ".join("#" * len(args)):
        refuse(f"{command} is read only over a list, such as {command}(a, b)")
    return args


def _operand(reader: "Grammar", command: str) -> Term:
    r"""A bracket, or the run of plain factors that follows: `\log 2\pi` is log(2 pi)."""
    if reader.next == "{" and reader.peek(1).text in BRACKETS:
        return reader.atom()
    if reader.next in BRACKETS:
        operand = reader.enclosed(BRACKETS[reader.take()])
        if reader.next in ("^", "!") and command in (r"\log", r"\ln"):
            refuse(f"in {command}(x){reader.next} the '{reader.next}' may apply to x or to the logarithm")
        if reader.next in BRACKETS and reader.peek().gap != SPACED and command != r"\exp":
            reader.conventions.append(f"the argument of {command} may go on further")
        if reader.next == "^" and command != r"\exp":
            reader.conventions.append(f"{command}(x)^n is taken for a power of {command}")
        return operand
    is_closed = reader.next in ("{", r"\frac", "|", r"\lvert", r"\binom")
    factors = [reader.factor()]
    while reader.starts_factor() and not _ends_operand(reader):
        if is_closed or reader.peek().gap == SPACED or reader.next in BRACKETS or reader.peek(-1).text == ")":
            reader.ambiguous(f"the argument of {command} may go on further")
            break
        factors.append(reader.factor())
    if len(factors) > 1:
        reader.conventions.append(f"the argument of {command} may end sooner")
    if reader.next == "/":
        if factors == [lift(1)] or (isinstance(factors[0], Num) and reader.peek(1).text.isdigit()):
            refuse(f"{command} a/b may be {command}(a/b) or ({command} a)/b: add brackets")
        notes = reader.doubts if isinstance(factors[0], Num) else reader.conventions
        notes.append(f"{command} a/b is taken for ({command} a)/b")
    return joined("*", factors)


def _ends_operand(reader: "Grammar") -> bool:
    is_function = reader.next in FUNCTION_COMMANDS and not names.starts_symbol(reader.next)
    return is_function or reader.next in (r"\sum", r"\prod", r"\int", r"\lim") or calculus.at_differential(reader)


def arguments(reader: "Grammar") -> tuple[str, list[Term]]:
    """What a bracket holds, and its notation with a `#` for each argument."""
    if reader.next not in BRACKETS:
        reader.unexpected()
    conditions = names.has_bar(names.outer_texts(reader))
    closing = BRACKETS[reader.take()]
    pattern, args = "#", []
    with reader.deeper(inside_bars=conditions):
        args.append(reader.sum())
        while sign := reader.accept(*names.SEPARATORS):
            pattern += names.SEPARATORS[r"\|" if sign == "|" and reader.accept("|") else sign] + "#"
            args.append(reader.sum())
    reader.expect(closing)
    return pattern, args


def applied(reader: "Grammar", name: "names.Name") -> Term:
    """The value of a function that a symbol names, or of its derivative."""
    pattern, args = arguments(reader)
    if len(args) == 1 and name.primes:
        value = _slope(reader, dataclasses.replace(name, primes=0), lift(name.primes), args[0])
    elif len(args) == 1 and name.scripts == "^(#)" and name.indices[0] in map(lift, range(1, 9)):
        reader.conventions.append("a superscript in brackets is taken for the order of a derivative")
        value = _slope(reader, names.Name(name.letter), name.indices[0], args[0])
    else:
        value = _value(reader, name, pattern, args)
    if not name.power:
        return value
    power = reader.within(name.power, reader.argument)
    if isinstance(power, Num):
        return value**power
    if power != -lift(1):
        refuse(f"the superscript of {name.letter} is not understood")
    return App(f"{name.letter}inv{name.scripts}({pattern})", (*name.indices, *args))


def _slope(reader: "Grammar", name: "names.Name", order: Term, point: Term) -> Term:
    variable = point.name if isinstance(point, Var) else fresh("t", free_variables(point, *name.indices))
    function = _value(reader, name, "#", [Var(variable)])
    if function == call("digamma", Var(variable)):
        return call("polygamma", order, point)
    slope = derivative(function, variable, order)
    return slope if isinstance(point, Var) else evaluated(slope, variable, point)


def _value(reader: "Grammar", name: "names.Name", pattern: str, args: list[Term]) -> Term:
    written, everything = name.letter + "prime" * name.primes + name.scripts, (*name.indices, *args)
    head = SPECIAL.get((written, len(everything))) if pattern == ", ".join("#" * len(args)) else None
    if not head or name.key in reader.vocabulary.declared or (head in ONLY_UPRIGHT and not name.upright):
        return App(f"{written}({pattern})", everything)
    if head != "gamma" and not (head == "beta" and name.upright):
        reader.conventions.append(f"{name.letter} is taken for {'the normal cdf' if head == 'Phi' else head}")
    return _known(head, *everything)


def is_moment(reader: "Grammar", name: "names.Name") -> bool:
    if name.letter not in MOMENTS or name.key in reader.vocabulary.declared | reader.vocabulary.scalars:
        return False
    return name.letter != "E" or name.upright or reader.next == "[" or (reader.next == "(" and not name.scripts)


def moment(reader: "Grammar", name: "names.Name") -> Term:
    head = MOMENTS[name.letter]
    reader.measures.append(App(name.scripts + "'" * name.primes, tuple(name.indices)))
    with reader.deeper():
        pattern, args = arguments(reader) if reader.next in BRACKETS else ("#", [_operand(reader, name.letter)])
    if pattern != ("#, #" if head == "Covariance" else "#"):
        refuse("a conditional moment is not read" if "|" in pattern else f"the arguments of {name.letter} are not read")
    if reader.next == "^" and isinstance(args[0], App) and args[0].head == "+" and head == "Expectation":
        refuse("in E(X - c)^2 the power may be inside or outside the expectation")
    value = App(head, tuple(args))
    return value ** reader.within(name.power, reader.argument) if name.power else value
