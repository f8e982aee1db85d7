r"""`\to` and `\propto` as equations."""

import re
from collections.abc import Iterable

from proofs_check.terms import App, Relation, Term, Var, lift
from symcons.documents.chains import Chain
from symcons.notation.forms import derivative, free_variables, is_call, stem
from symcons.notation.latex_calculus import limit_of
from symcons.notation.latex_grammar import Grammar, Vocabulary
from symcons.notation.latex_tokens import Token, refuse, tidy, tokenize
from symcons.notation.symbols import LETTERS


def approaches(conditions: Iterable[list[Token]]) -> list[list[Token]]:
    r"""Those of a chain's conditions that are like `n \to \infty`."""
    return [tokens for tokens in conditions if any(token.text == r"\to" for token in tokens)]


def as_limit(left: Term, right: Term, chain: Chain, index: int, vocabulary: Vocabulary) -> Relation:
    """What tends where is written over the arrow, or beside the chain."""
    found = approaches([tidy(tokenize(chain.signs[index].label)), *chain.conditions])
    if len(found) != 1:
        refuse(r"an arrow is read only with one limit over it or beside it, such as n \to \infty")
    limit = limit_of(Grammar([], vocabulary), found[0], lambda: left)
    if free_variables(limit.args[1]) - (free_variables(left) - free_variables(right)):
        refuse("the variable of this limit must stand on the left of the arrow, and not on the right")
    return Relation(limit, "==", right)


def as_constant_ratio(left: Term, right: Term, first: Term | None) -> Relation:
    """In a chain that starts from f(x) or p(theta | y), the ratio of two sides must not depend on x or theta."""
    variable = _argument(first) if isinstance(first, App) else ""
    if variable not in free_variables(left) & free_variables(right):
        refuse(r"\propto is read only in a chain that starts from a function of one variable, such as p(\theta | y)")
    return Relation(derivative(left / right, variable, lift(1)), "==", lift(0))


def _argument(call: App) -> str:
    """Nothing for p(y | theta), which may be a density in y or a likelihood of theta."""
    shape = re.fullmatch(r"(.*)\(#(?:(?:;| \|) [^()]*)?\)", call.head) if is_call(call) else None
    if not shape:
        return ""
    variable, *given = call.args[shape[1].count("#") :]
    greek = [term for term in (variable, *given) if stem(term) in LETTERS]
    return variable.name if isinstance(variable, Var) and (not given or greek == [variable]) else ""
