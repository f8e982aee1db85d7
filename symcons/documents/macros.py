"""A manuscript's own macros. They are substituted as text; one that is a TeX program is left unread."""

import re
from dataclasses import dataclass

from symcons.notation.latex_tokens import Token, spelling, take_argument, take_option, tokenize

MAX_EXPANSION = 100_000  # tokens, from one formula to the next
MAX_TOTAL_EXPANSION = 2_000_000
NEW_COMMANDS = (r"\newcommand", r"\renewcommand", r"\providecommand", r"\DeclareRobustCommand")
PROGRAM = re.compile(r"\\(if(?!f$)\w*|csname|expandafter|let|[egx]?def|loop|futurelet|@|(re)?newcommand)")
# The commands that are skipped whole, and how many arguments each takes.
IGNORED = {r"\NewDocumentCommand": 3, r"\RenewDocumentCommand": 3, r"\newif": 1, r"\url": 1}


class MacroLoop(Exception):
    """A macro that keeps expanding."""


@dataclass(frozen=True)
class Macro:
    """A `final` body is not expanded again. `sized` takes the star or size of a paired delimiter."""

    body: list[Token]
    arity: int = 0
    default: list[Token] | None = None
    final: bool = False
    sized: bool = False


class Macros:
    def __init__(self) -> None:
        self.table: dict[str, Macro] = {}
        self.expansion = 0
        self.limit = MAX_EXPANSION

    def renew(self) -> None:
        self.limit = min(self.expansion + MAX_EXPANSION, MAX_TOTAL_EXPANSION)

    def pop(self, stack: list[Token]) -> Token | None:
        """The next token of `stack` that is neither a macro nor part of a definition."""
        while stack:
            token = stack.pop()
            if token.text[0] != "\\":
                return token
            name = token.text
            if name in (r"\begin", r"\end"):
                name = f"{name}{{{spelling(take_argument(stack))}}}"
                token = token.reading(name)
            if macro := self.table.get(name):
                if macro.final:
                    return token.reading(macro.body[0].text)
                stack += reversed(self._expansion(token, macro, stack))
            elif not self._define(name, stack):
                return token
        return None

    def expanded(self, tokens: list[Token]) -> list[Token]:
        stack = tokens[::-1]
        return list(iter(lambda: self.pop(stack), None))

    def _expansion(self, call: Token, macro: Macro, stack: list[Token]) -> list[Token]:
        """The body stands where the call does, and each argument keeps its own place."""
        arguments = []
        if macro.sized:
            _accept(stack, "*")
            take_option(stack)
        if macro.default is not None:
            option = take_option(stack)
            arguments.append([call.reading(t.text) for t in macro.default] if option is None else option)
        arguments += [take_argument(stack) for _ in range(macro.arity - len(arguments))]
        by_number = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
        self.expansion += 1 + sum(len(by_number.get(token.text, " ")) for token in macro.body)
        if self.expansion > self.limit:
            raise MacroLoop(call)
        return [t for token in macro.body for t in by_number.get(token.text, [call.reading(token.text)])]

    def _define(self, command: str, stack: list[Token]) -> bool:
        """Take in the definition that `command` starts, if it starts one."""
        if command in NEW_COMMANDS:
            name = _name(stack)
            arity, default = _signature(stack)
            body = take_argument(stack)
            if command != r"\providecommand" or name not in self.table:
                self._store(name, body, arity, default)
        elif command in (r"\newenvironment", r"\renewenvironment"):
            name = _name(stack)
            arity, default = _signature(stack)
            self._store(rf"\begin{{{name}}}", take_argument(stack), arity, default)
            self._store(rf"\end{{{name}}}", take_argument(stack))
        elif command in (r"\def", r"\gdef", r"\edef"):
            self._define_plain(_name(stack), stack)
        elif command == r"\DeclareMathOperator":
            name = _name(stack)
            self._store(name, [*tokenize(r"\operatorname{"), *take_argument(stack), *tokenize("}")])
        elif command == r"\DeclarePairedDelimiter":
            name, opening, closing = _name(stack), spelling(take_argument(stack)), spelling(take_argument(stack))
            self.table[name] = Macro(_numbered(tokenize(rf"\left{opening} #1\right{closing}")), 1, sized=True)
        elif command == r"\let":
            name = _name(stack)
            _accept(stack, "=")
            if meaning := take_argument(stack):
                self.table[name] = self.table.get(meaning[0].text) or Macro(meaning, final=True)
        elif command in IGNORED:
            for _ in range(IGNORED[command]):
                take_argument(stack)
        else:
            return False
        return True

    def _define_plain(self, name: str, stack: list[Token]) -> None:
        parameters = ""
        while stack and stack[-1].text != "{":
            parameters += stack.pop().text.strip()
        body = take_argument(stack)
        if "#1#2#3#4#5#6#7#8#9".startswith(parameters):
            self._store(name, body, len(parameters) // 2)
        else:
            self._hide(name)

    def _store(self, name: str, body: list[Token], arity: int = 0, default: list[Token] | None = None) -> None:
        if any(PROGRAM.fullmatch(token.text) for token in body):
            self._hide(name)
        else:
            self.table[name] = Macro(_numbered(body), arity, default)

    def _hide(self, name: str) -> None:
        """The reader must not give a redefined command its standard meaning."""
        self.table[name] = Macro([Token(name + " ", 0)], final=True)


def _accept(stack: list[Token], text: str) -> None:
    while stack and stack[-1].text.isspace():
        stack.pop()
    if stack and stack[-1].text == text:
        stack.pop()


def _name(stack: list[Token]) -> str:
    _accept(stack, "*")
    return spelling(take_argument(stack)).strip()


def _signature(stack: list[Token]) -> tuple[int, list[Token] | None]:
    _accept(stack, "")
    count = spelling(take_option(stack) or []).strip()
    _accept(stack, "")
    return int(count) if re.fullmatch("[0-9]", count) else 0, take_option(stack)


def _numbered(body: list[Token]) -> list[Token]:
    """With each `#1` as one token."""
    merged: list[Token] = []
    for token in body:
        if merged and merged[-1].text == "#" and token.text.isdigit():
            token = merged.pop().reading("#" + token.text)
        merged.append(token)
    return merged
