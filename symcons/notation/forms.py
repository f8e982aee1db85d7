"""Terms beyond the checker's: those that bind a variable, and those that stand for something unspecified.

    Sum, Product, Integral  (body, Tuple(x, low, high)), or Tuple(x, set), or Tuple(x) when no range is written
    Limit                   (body, x, point, side)
    Derivative              (body, Tuple(x, order))
    Subs                    (body, Tuple(x), Tuple(value))

An opaque term has its own notation for a head, with `#` for each argument: `x_#` is indexed data, `f(#)` a function
about which nothing is known, and `p(#|#)` another.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from proofs_check.terms import App, Num, Relation, Term, Var, lift, subterms
from symcons.notation.text import show

RANGED = ("Sum", "Product", "Integral")
BINDERS = (*RANGED, "Limit", "Derivative", "Subs")
ARGUMENTS = re.compile(r"(?<![_^])\(")
MOMENTS = ("Expectation", "Variance", "Covariance")


def joined(head: str, parts: Sequence[Term]) -> Term:
    """The sum or the product of any number of terms."""
    return App(head, tuple(parts)) if len(parts) > 1 else parts[0] if parts else lift(int(head == "*"))


def ranged(head: str, body: Term, variable: str, *ends: Term) -> App:
    return App(head, (body, App("Tuple", (Var(variable), *ends))))


def derivative(body: Term, variable: str, order: Term) -> App:
    return ranged("Derivative", body, variable, order)


def evaluated(body: Term, variable: str, value: Term) -> App:
    return App("Subs", (body, App("Tuple", (Var(variable),)), App("Tuple", (value,))))


def opened(term: App) -> tuple[Term, str, tuple[Term, ...]]:
    """A binder's body, its variable, and the terms that lie outside the variable's scope."""
    match term.args:
        case (body, App("Tuple", (Var(name),)), App("Tuple", values)):
            return body, name, values
        case (body, App("Tuple", (Var(name), *ends))):
            return body, name, tuple(ends)
        case (body, Var(name), point, _):
            return body, name, (point,)
    raise ValueError(f"{term.head} binds no single variable")


def rebound(term: App, body: Term, variable: str, outside: tuple[Term, ...]) -> App:
    """The inverse of `opened`."""
    if term.head == "Limit":
        return App("Limit", (body, Var(variable), *outside, term.args[3]))
    return evaluated(body, variable, *outside) if term.head == "Subs" else ranged(term.head, body, variable, *outside)


def is_opaque(term: Term) -> bool:
    return isinstance(term, App) and "#" in term.head


def is_call(term: Term) -> bool:
    """Whether the term is an opaque function's value, as against indexed data."""
    return isinstance(term, App) and "#" in term.head and bool(ARGUMENTS.search(term.head))


def stem(term: Term) -> str:
    """The name of a variable or an opaque term, without its indices and arguments."""
    name = term.name if isinstance(term, Var) else term.head if isinstance(term, App) else ""
    return re.split(r"[_^(]", name)[0]


def sides(*relations: Relation) -> list[Term]:
    return [side for relation in relations for side in (relation.left, relation.right)]


def on_both_sides(relation: Relation, change: Callable[[Term], Term]) -> Relation:
    return Relation(change(relation.left), relation.op, change(relation.right))


def parts(*relations: Relation) -> Iterator[App]:
    """Every subterm of the relations that is not a number or a variable."""
    return (part for side in sides(*relations) for part in subterms(side) if isinstance(part, App))


def factors(term: Term) -> list[Term]:
    return [f for arg in term.args for f in factors(arg)] if isinstance(term, App) and term.head == "*" else [term]


def heads(*terms: Term) -> set[str]:
    return {part.head for term in terms for part in subterms(term) if isinstance(part, App)}


def free_variables(*terms: Term) -> set[str]:
    names: set[str] = set()
    for term in terms:
        if isinstance(term, Var):
            names.add(term.name)
        elif isinstance(term, App) and term.head in BINDERS and term.head != "Derivative":
            body, variable, outside = opened(term)
            names |= (free_variables(body) - {variable}) | free_variables(*outside)
        elif isinstance(term, App):
            names |= free_variables(*term.args)
    return names


def fresh(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "prime"
    return name


def replace(term: Term, values: Mapping[str, Term]) -> Term:
    """Substitute for free variables, renaming a bound one that would capture a value."""
    if not isinstance(term, App):
        return values.get(term.name, term) if isinstance(term, Var) else term
    if term.head not in BINDERS:
        return App(term.head, tuple(replace(arg, values) for arg in term.args))
    body, variable, outside = opened(term)
    inner = {name: values[name] for name in free_variables(body) - {variable} if name in values}
    renamed = variable
    if variable in free_variables(*inner.values()):
        renamed = fresh(variable, free_variables(body, *inner.values()))
    body = replace(body, {**inner, variable: Var(renamed)})
    result = rebound(term, body, renamed, tuple(replace(part, values) for part in outside))
    if term.head == "Derivative" and (point := values.get(variable, Var(variable))) != Var(renamed):
        return evaluated(result, renamed, point)
    return result


def rewritten(term: Term, rule: Callable[[Term], Term]) -> Term:
    """Apply `rule` to every subterm, from the leaves up."""
    if isinstance(term, App) and term.args:
        term = App(term.head, tuple(rewritten(arg, rule) for arg in term.args))
    return rule(term)


def written(term: Term) -> Term:
    """An opaque term as a variable that is named as the term is written; any other term as it is."""
    if not isinstance(term, App) or not is_opaque(term):
        return term
    pattern, texts = term.head, [show(arg) for arg in term.args]
    if not is_call(term) and len("".join(texts)) == len(texts):
        pattern = pattern.replace(",", "")
    elif not is_call(term) and not all(isinstance(arg, Var | Num) for arg in term.args):
        pattern = re.sub("_([^^]*)", r"_{\1}", pattern, count=1)
    return Var("".join(piece + text for piece, text in zip(pattern.split("#"), [*texts, ""])))


def running_families(*terms: Term) -> set[str]:
    """The heads of the indexed data whose index is somewhere a bound variable."""
    families = set()
    for binder in (part for term in terms for part in subterms(term)):
        if isinstance(binder, App) and binder.head in BINDERS:
            body, variable, _ = opened(binder)
            families |= {
                part.head
                for part in subterms(body)
                if isinstance(part, App) and is_opaque(part) and variable in free_variables(part)
            }
    return families


def flattened(term: Term, running: set[str]) -> Term:
    """Subscripted symbols as plain variables, but for the `running` families."""
    return rewritten(
        term, lambda part: part if not isinstance(part, App) or part.head in running or is_call(part) else written(part)
    )
