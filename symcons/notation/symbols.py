"""One table of names and their LaTeX, for writing and for reading."""

import re


def words(text: str) -> set[str]:
    return set(text.split())


GREEK_NAMES = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho
varrho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"""
LETTERS = {name: "\\" + name for name in GREEK_NAMES.split()} | {"eps": r"\varepsilon", "lamda": r"\lambda"}
ACCENTS = {name: "\\" + name for name in ("bar", "hat", "tilde", "dot", "check")} | {
    "cal": r"\mathcal", "bb": r"\mathbb", "frak": r"\mathfrak",
}  # fmt: skip
FUNCTION_LETTERS = {"f", "g", "h", "F", "G", "Phi", "phi", "varphi", "psi", "Psi", "Gamma", "zeta", "ell"}
SUFFIXES = {"prime": "'", "star": "^{*}"}
CONSTANTS = {"pi": r"\pi", "E": "e", "oo": r"\infty", "EulerGamma": r"\gamma_{\mathrm{E}}"}
RELATION_SIGNS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "=", "!=": r"\ne"}
FUNCTION_NAMES = {
    "exp": r"\exp", "log": r"\log", "sin": r"\sin", "cos": r"\cos", "tan": r"\tan", "sinh": r"\sinh",
    "cosh": r"\cosh", "tanh": r"\tanh", "asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan",
    "Min": r"\min", "Max": r"\max", "gamma": r"\Gamma", "digamma": r"\psi", "zeta": r"\zeta",
    "beta": r"\mathrm{B}", "LambertW": r"\mathrm{W}", "Expectation": r"\mathrm{E}",
    "Variance": r"\operatorname{Var}", "Covariance": r"\operatorname{Cov}",
}  # fmt: skip
FUNCTION_COMMANDS = (
    {command: head for head, command in FUNCTION_NAMES.items() if command[1:].isalpha()}
    | {"\\" + head: head for head in words("erf erfc asinh acosh atanh cot sec csc coth sech logit sign")}
    | {r"\ln": "log", r"\arsinh": "asinh", r"\arcosh": "acosh", r"\artanh": "atanh", r"\sgn": "sign"}
    | {r"\arcsinh": "asinh", r"\arccosh": "acosh", r"\arctanh": "atanh"}
)
# Each group holds the ways to type one thing. The reader sees the first.
SYNONYMS = r"""
    \le \leq \leqslant \leqq ≤, \ge \geq \geqslant \geqq ≥, \ne \neq ≠, < \lt, > \gt, \to \rightarrow \longrightarrow →,
    \coloneqq \coloneq \triangleq \defeq ≔, \frac \dfrac \tfrac \cfrac \nicefrac \sfrac, \binom \dbinom \tbinom,
    \cdot \times · × ⋅, - − –, \infty ∞, \in ∈, \approx ≈, | \vert, \| \Vert \lVert \rVert \parallel, \{ \lbrace,
    \} \rbrace, [ \lbrack, ] \rbrack, \bar \overline, \hat \widehat, \tilde \widetilde, \mathcal \mathscr,
    \dots \ldots \cdots \dotsc \dotsb \dotsm …, * \ast \star, \mathbf \boldsymbol \bm \pmb \vec, \quad \qquad,
    \left \mleft, \right \mright, \top \intercal, \wedge \land, \vee \lor, \overset \stackrel, \sum ∑, \int ∫
"""
COMMAND_SPELLINGS = {other: first for first, *others in map(str.split, SYNONYMS.split(",")) for other in others}
FENCES = {"Abs": (r"\lvert", r"\rvert"), "floor": (r"\lfloor", r"\rfloor"), "ceiling": (r"\lceil", r"\rceil")}
ESCAPES = {sign: "\\" + sign for sign in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": "$<$", ">": "$>$", "|": "$|$",
    "é": r"\'e", "ö": r"\"o", "–": "--",
}  # fmt: skip


def escape(prose: str) -> str:
    """Text that stays text in LaTeX, and compiles without any font package."""
    return "".join(
        ESCAPES.get(c) or (c if " " <= c <= "~" else " " if c.isspace() else f"[U+{ord(c):04X}]") for c in prose
    )


def symbol_latex(name: str) -> str:
    r"""`theta0` and `theta_0` are \theta_0, `Xbar_n` is \bar{X}_n, and `RSS` is \mathrm{RSS}."""
    stem, _, subscript = name.partition("_")
    if not subscript and (numbered := re.fullmatch(r"([A-Za-z]+)([0-9]+)", name)):
        stem, subscript = numbered.groups()
    if not subscript:
        return _stem_latex(stem)
    index = subscript if re.fullmatch("[0-9]+", subscript) else symbol_latex(subscript)
    return _stem_latex(stem) + (f"_{index}" if len(index) == 1 else f"_{{{index}}}")


def _stem_latex(stem: str) -> str:
    if lettered := _decorated_letter(stem):
        return lettered
    return rf"\mathrm{{{stem}}}" if re.fullmatch("[A-Za-z0-9]+", stem) else rf"\text{{{escape(stem)}}}"


def _decorated_letter(stem: str) -> str:
    """Empty unless the stem is a letter, with or without accents and suffixes."""
    if stem in LETTERS or re.fullmatch("[A-Za-z]", stem):
        return LETTERS.get(stem, stem)
    for ending in (*ACCENTS, *SUFFIXES):
        if stem.endswith(ending) and len(stem) < 40 and (letter := _decorated_letter(stem.removesuffix(ending))):
            return letter + SUFFIXES[ending] if ending in SUFFIXES else f"{ACCENTS[ending]}{{{letter}}}"
    return ""
