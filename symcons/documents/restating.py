r"""`\to` and `\propto` as equations."""

import re
from collections.abc import Iterable

from proofs_check.terms import App, Relation, Term, Var, lift
from symcons.documents.chains import Chain
from symcons.notation.forms import derivative, free_variables, is_call
from symcons.notation.latex_grammar import Grammar, Vocabulary
from symcons.notation.latex_operators import limit_of
from symcons.notation.latex_tokens import Token, refuse, tidy, tokenize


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
    """In a chain that starts from p(theta | y), the ratio of two sides must not depend on theta."""
    match first:
        case App(head, args) if is_call(first) and (call := re.fullmatch(r"(.*)\(#(?:(?:;| \|) [^()]*)?\)", head)):
            variable = args[call[1].count("#")]
            if isinstance(variable, Var) and variable.name in free_variables(left) & free_variables(right):
                return Relation(derivative(left / right, variable.name, lift(1)), "==", lift(0))
    return refuse(r"\propto is read only in a chain that starts from a function of one variable, such as p(\theta | y)")
