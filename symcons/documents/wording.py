"""What the sentences around a display say against taking its relations for identities."""

import re
from collections import defaultdict
from collections.abc import Iterator

from symcons.documents.chains import Chain
from symcons.documents.matrices import uses
from symcons.documents.scanning import Formula
from symcons.notation.latex_tokens import Token, spelling


def _phrases(pattern: str) -> re.Pattern[str]:
    """Alternatives that commas separate. A space stands for any white space."""
    phrases = (r"\s+".join(phrase.split()) for phrase in pattern.split(","))
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b", re.IGNORECASE)


# In the words that lead up to the display.
INTRODUCING = _phrases(
    r"""(solves?|conditions?|requires?|suppose|assume|such|satisf\w+|obeys?|iff?|when|where|equations)(?=( that)?\W*$),
    setting(?=.*\b(zero|equal)), equat(e|es|ing), to find, fixed point, balanc\w+, constraints?, at the optimum,
    replacing, update rule"""
)
# In those words, or in the sentence before or after them.
NEARBY = {
    "deny it": _phrases(
        r"contradict\w+, wrong\w*, false, incorrect\w*, mistak\w+, fails, might claim, not (true|hold|valid|correct)"
    ),
    "make it approximate": _phrases(
        r"""(first|second|leading|higher)[-\s]order(?! (derivative|moment|condition)), (for|sufficiently) (large|small),
        in the limit, approximat\w+, asymptotic\w*, Stirling, Taylor, neglect\w*, ignor\w+, dropp?(ed|ing)?, omit\w*,
        absorb\w*, dominant, up to (an?|constants?|terms)"""
    ),
    "constrain its symbols": _phrases(
        r"""(are|be|have|has|of|with) equal(?! to), equals the, agrees?, coincides?, vanish\w*, orthogonal,
        null hypothesis, reversible, modulo, mod, characteristic (two|[0-9]), field with,
        on the (unit\s+)?(circle|sphere|simplex|boundary)"""
    ),
}
# In any sentence that names one of its symbols.
DESCRIBING = _phrases(
    r"(?<!square\s)roots?, solutions?, solves, zero of, golden, generic, line to line, loss of generality, in units"
)


class Wording:
    """Learns from every inline formula first, and is then asked about displays."""

    def __init__(self) -> None:
        self.inline: dict[int, list[Chain]] = defaultdict(list)  # by the identity of their sentence
        self.described: dict[str, str] = {}

    def note(self, formula: Formula, chains: list[Chain]) -> None:
        self.inline[id(formula.sentence)] += chains
        if cue := DESCRIBING.search("".join(formula.sentence)):
            for chain in chains:
                self.described |= dict.fromkeys(_given_values(chain) if chain.signs else _keys(chain.tokens), cue[0])

    def chains_in(self, sentence: list[str]) -> list[Chain]:
        return self.inline.get(id(sentence), [])

    def doubts(self, display: Formula, chain: Chain) -> Iterator[str]:
        if cue := INTRODUCING.search(display.lead):
            yield f"'{cue[0]}' before it may make it a condition"
        sentences = (display.previous, display.sentence, display.sequel)
        for effect, phrases in NEARBY.items():
            if cue := phrases.search(" ".join(map("".join, sentences))):
                yield f"'{' '.join(cue[0].split())}' beside it may {effect}"
        keys = _keys(chain.tokens)
        for key in sorted(keys & {*self.described}):
            yield f"'{self.described[key]}' may say what {key} is"
        is_case = re.match(r"\W*(If|When|For)\b", "".join(display.previous))  # its values end with its sentence
        for other in (other for sentence in sentences[bool(is_case) :] for other in self.chains_in(sentence)):
            for key in sorted(keys & _given_values(other)):
                yield f"the text beside it gives {key} a value"


def _keys(tokens: list[Token]) -> set[str]:
    return {use.key for use in uses(tokens)}


def _given_values(chain: Chain) -> set[str]:
    r"""The symbols of `n = 2`, `s \in \{-1, 1\}` or `h \to 0`."""
    signs, last = {sign.token.text for sign in chain.signs}, chain.sides[-1]
    has_value = signs <= {"=", r"\to"} or (signs == {r"\in"} and spelling(last).startswith(r"\{"))
    return _keys(chain.tokens) - {"i", "j"} if has_value and not _keys(last) else set()
