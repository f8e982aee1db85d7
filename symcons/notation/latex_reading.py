"""One LaTeX formula as a term, or as a SymPy expression."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from proofs_check.terms import App, Term, subterms
from symcons.errors import InputError
from symcons.notation.forms import RANGED, flattened, opened, running_families
from symcons.notation.latex_grammar import Grammar, Vocabulary
from symcons.notation.latex_tokens import MAX_TOKENS, Token, Unread, refuse, tidy, tokenize

DELIMITED = re.compile(r"\s*(?:\$\$?|\\\[|\\\()(.*?)(?:\$\$?|\\\]|\\\))\s*", re.DOTALL)


def survey(tokens: Sequence[Token], vocabulary: Vocabulary) -> None:
    """Let `vocabulary` learn how a formula uses its symbols, so that a second reading can tell calls from products."""
    reader = Grammar(tokens, vocabulary)
    with suppress(Unread):
        reader.formula()


def read_latex(text: str) -> Term:
    """Subscripted symbols are plain variables, unless an index is bound."""
    if len(text) > 10 * MAX_TOKENS:
        refuse(f"the formula has more than {MAX_TOKENS} tokens")
    inner = DELIMITED.fullmatch(text)
    tokens = [token for token in tidy(tokenize(inner[1] if inner else text)) if token.text != r"\quad"]
    if tokens and tokens[-1].text in (".", ","):
        tokens.pop()
    vocabulary = Vocabulary()
    survey(tokens, vocabulary)
    reader = Grammar(tokens, vocabulary)
    term = reader.whole(reader.formula)
    if set(reader.measures) - {App("")}:
        refuse("a moment with a subscript is not read")
    if reader.ambiguity:
        refuse(rf"{reader.ambiguity}: add brackets or \cdot")
    for part in subterms(term):
        if isinstance(part, App) and part.head in RANGED:
            ends = opened(part)[2]
            if len(ends) == 1 or (not ends and part.head != "Integral"):
                refuse(f"the {part.head.lower()} needs a lower and an upper limit")
    return flattened(term, running_families(term))


def from_latex(text: str) -> Any:
    r"""Read one LaTeX formula as a SymPy expression. TeX is not run.

    `\theta_0` is the symbol `theta_0` and `\bar X_n` is `Xbar_n`. Notation that is not understood, or that has two
    readings, raises `InputError` with the reason.
    """
    from symcons.notation.symbolic import to_sympy

    if not isinstance(text, str):
        raise InputError(f"expected LaTeX as text, not {type(text).__name__}")
    try:
        term = read_latex(text)
    except Unread as error:
        raise Unread(f"cannot read {text[:80]!r}: {error}") from None
    try:
        return to_sympy(term)
    except (TypeError, ValueError, ArithmeticError) as error:
        raise InputError(f"cannot read {text[:80]!r}: {error}") from None
