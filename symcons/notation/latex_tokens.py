"""LaTeX as located tokens, and the tidying that leaves only what bears on a formula's meaning."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple, NoReturn

from symcons.errors import InputError
from symcons.notation.symbols import COMMAND_SPELLINGS, FUNCTION_COMMANDS, LETTERS, words

TOKEN = r"\\[A-Za-z]+|\\.|\s+|."
MAX_TOKENS = 20_000
MAX_BRACKETS = 100
TIGHT, BLANK, SPACED = range(3)

SPACES = {r"\,", r"\;", r"\:", r"\>", "\\ ", "\\\n", "~", r"\thinspace", r"\enspace", r"\medspace", r"\thickspace"}
SILENT = words(
    r"""\! \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag \allowbreak \displaybreak \qedhere
    \mathstrut \strut \relax \middle \protect \small \footnotesize \xspace \hfill \negthinspace"""
)
DROPS_ARGUMENT = words(r"\label \tag \hphantom \vphantom \phantom \hspace \vspace \color \mspace \textcolor")
KEEPS_ARGUMENT = words(
    r"\mathop \mathrel \mathbin \mathord \ensuremath \boxed \smash \mathclap \lefteqn \shoveleft \shoveright"
)
UPRIGHT = {r"\mathrm", r"\mathit", r"\mathsf", r"\mathtt", r"\operatorname"}
PROSE = {r"\text", r"\textrm", r"\textit", r"\textbf", r"\textup", r"\textsf", r"\textnormal", r"\mbox", r"\hbox"}
SWITCHES = {r"\rm": r"\mathrm", r"\it": r"\mathit", r"\bf": r"\mathbf", r"\cal": r"\mathcal", r"\sf": r"\mathsf"}
SIZE = re.compile(r"\\(?:left|right|[bB]igg?[lrm]?)")
BARE_WORD = re.compile(r"(log|ln|exp|sin|cos|tan|max|min|det|Var|Cov|Pr|erf|sqrt|abs)[(\[]")


class Token(NamedTuple):
    """`gap` tells what stood before the token: nothing, a blank, or a spacing command."""

    text: str
    offset: int
    source: Any = None
    gap: int = TIGHT

    def reading(self, text: str) -> "Token":
        return Token(text, self.offset, self.source, self.gap)


class Unread(InputError):
    """Notation that is not understood, or that has two readings."""


def refuse(cause: str) -> NoReturn:
    raise Unread(cause)


def tokenize(text: str) -> list[Token]:
    return [Token(match[0], match.start()) for match in re.finditer(TOKEN, text, re.DOTALL)]


def spelling(tokens: Sequence[Token]) -> str:
    return "".join(token.text for token in tokens)


def word(text: str) -> str:
    r"""The content of a tidied `\mathrm{...}`, `\operatorname{...}` or `\text{...}`; empty for another token."""
    return text[text.index("{") + 1 : -1] if text.startswith((r"\mathrm{", r"\operatorname{", r"\text{")) else ""


def take_argument(stack: list[Token]) -> list[Token]:
    """Pop a command's argument, without its braces. The next token is the last of `stack`."""
    while stack and stack[-1].text.isspace():
        stack.pop()
    if not stack or stack[-1].text != "{":
        return [stack.pop()] if stack else []
    stack.pop()
    argument: list[Token] = []
    depth = 1
    while stack:
        token = stack.pop()
        depth += (token.text == "{") - (token.text == "}")
        if not depth:
            return argument
        argument.append(token)
    refuse("a '{' is never closed")


def take_option(stack: list[Token]) -> list[Token] | None:
    """Pop an argument in square brackets, if one comes next."""
    if not stack or stack[-1].text != "[":
        return None
    stack.pop()
    option = []
    while stack and (token := stack.pop()).text != "]":
        option.append(token)
    return option


def tidy(tokens: Sequence[Token]) -> list[Token]:
    """Drop spacing, sizes and labels, give each command one spelling, and make a word one token."""
    if len(tokens) > MAX_TOKENS:
        refuse(f"the formula has more than {MAX_TOKENS} tokens")
    depths = accumulate((token.text in "([{") - (token.text in ")]}") for token in tokens)
    if max(depths, default=0) > MAX_BRACKETS:
        refuse(f"the formula is nested deeper than {MAX_BRACKETS} brackets")
    kept: list[Token] = []
    gap = TIGHT
    for token in _sized(list(_plain(tokens))):
        if token.text.isspace() or token.text in SPACES:
            gap = max(gap, SPACED if token.text in SPACES else BLANK)
        elif token.text == "}" and kept and kept[-1].text == "{" and not _awaits_argument(kept[:-1][-1:]):
            gap = kept.pop().gap
        else:
            kept.append(Token(token.text, token.offset, token.source, gap))
            gap = TIGHT
    return kept


def _awaits_argument(before: list[Token]) -> bool:
    return any(token.text in ("^", "_", r"\overset", r"\underset", r"\stackrel", r"\frac") for token in before)


def _plain(tokens: Sequence[Token]) -> Iterator[Token]:
    stack = list(reversed(tokens))
    text = ""
    while stack:
        token = stack.pop()
        previous, text = text, _canonical(token.text)
        if text in (r"\operatorname", r"\tag", r"\hspace") and stack and stack[-1].text == "*":
            stack.pop()
        if text in DROPS_ARGUMENT:
            take_argument(stack)
        elif text in KEEPS_ARGUMENT:
            stack += reversed(take_argument(stack))
        elif text in UPRIGHT or text in PROSE:
            yield from _worded(token, text, stack)
        elif text == "{" and stack and stack[-1].text in SWITCHES:
            stack[-1:] = [token, token.reading(SWITCHES[stack[-1].text])]
        elif text == "{" and _is_braced_base(stack, previous):
            del stack[-2]
        elif text in (r"\begin", r"\end"):
            yield token.reading(f"{text}{{{spelling(take_argument(stack))}}}")
        elif text.isalpha() and (bare := BARE_WORD.match(text + spelling(stack[:-5:-1]))):
            del stack[len(stack) + 1 - len(bare[1]) :]
            yield token.reading(_named(bare[1], r"\operatorname"))
        elif text not in SILENT:
            yield token.reading(text)


def _is_braced_base(stack: list[Token], previous: str) -> bool:
    """Whether the brace just taken is that of `{x}_i`."""
    is_argument = previous in ("^", "_", "}") or previous.startswith("\\")
    return not is_argument and [token.text for token in stack[-3:-1]] == ["_", "}"]


def _canonical(text: str) -> str:
    if len(text) == 1 and (name := unicodedata.name(text, "")).startswith("GREEK"):
        letter = name.split()[-1].lower()
        return LETTERS.get(letter.title() if "CAPITAL" in name else letter, text)
    return COMMAND_SPELLINGS.get(text, text)


def _worded(token: Token, command: str, stack: list[Token]) -> Iterator[Token]:
    argument = take_argument(stack)
    content = spelling(argument)
    letters = spelling([t for t in argument if t.text not in SPACES and not t.text.isspace()])
    if command in PROSE and not re.fullmatch("[A-Za-z]+", content):
        yield token.reading(rf"\text{{{content}}}" if letters else r"\,")
    elif re.fullmatch("[A-Za-z][A-Za-z0-9.]*", letters):
        yield token.reading(_named(letters, command if command == r"\operatorname" else r"\mathrm"))
    else:
        stack += [token.reading("}"), *reversed(argument), token.reading("{")]


def _named(letters: str, command: str) -> str:
    if "\\" + letters in (*FUNCTION_COMMANDS, r"\sqrt") and letters not in LETTERS:
        return "\\" + letters
    return rf"\mathrm{{{letters}}}" if len(letters) == 1 else f"{command}{{{letters}}}"


def _sized(tokens: list[Token]) -> list[Token]:
    r"""Without `\left`, `\big` and the like. A sized bar shows whether it opens or closes."""
    kept: list[Token] = []
    lefts: list[int] = []
    size = ""
    for token, following in zip(tokens, [*tokens[1:], Token("", 0)]):
        if SIZE.fullmatch(token.text):
            size = token.text
            continue
        if not size:
            kept.append(token)
        if not size or token.text.isspace():
            continue
        text = "" if token.text == "." else token.text
        opening = lefts.pop() if size == r"\right" and lefts else None
        if text == "|" and opening is not None and not kept[opening].text and following.text in ("_", "^"):
            kept[opening], text = kept[opening].reading("["), "]"  # \left. F \right|_a^b
        elif text in ("|", "<", ">") and (size == r"\left" or size.endswith("l")):
            text = r"\lvert" if text == "|" else r"\langle"
        elif text in ("|", "<", ">") and (size == r"\right" or size.endswith("r")):
            text = r"\rvert" if text == "|" else r"\rangle"
        if size == r"\left":
            lefts.append(len(kept))
        kept.append(token.reading(text))
        size = ""
    return [token for token in kept if token.text]
