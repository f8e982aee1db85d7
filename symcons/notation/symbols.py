"""One table of names and their LaTeX, for writing and for reading."""

import re

GREEK_NAMES = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho
varrho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"""
LETTERS = {name: "\\" + name for name in GREEK_NAMES.split()} | {"eps": r"\varepsilon", "lamda": r"\lambda"}
ACCENTS = ("bar", "hat", "tilde", "dot", "check")
SUFFIXES = {"prime": "'", "star": "^{*}"}
CONSTANTS = {"pi": r"\pi", "E": "e", "oo": r"\infty", "EulerGamma": r"\gamma_{\mathrm{E}}"}
RELATION_SIGNS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "=", "!=": r"\ne"}
FUNCTION_NAMES = {
    "exp": r"\exp", "log": r"\log", "sin": r"\sin", "cos": r"\cos", "tan": r"\tan", "sinh": r"\sinh",
    "cosh": r"\cosh", "tanh": r"\tanh", "asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan",
    "Min": r"\min", "Max": r"\max", "gamma": r"\Gamma", "digamma": r"\psi", "zeta": r"\zeta",
    "beta": r"\mathrm{B}", "LambertW": "W",
}  # fmt: skip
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
    if stem in LETTERS:
        return LETTERS[stem]
    if re.fullmatch("[A-Za-z]", stem):
        return stem
    for ending in (*ACCENTS, *SUFFIXES):
        if (letter := stem.removesuffix(ending)) != stem and (len(letter) == 1 or letter in LETTERS):
            return (
                _stem_latex(letter) + SUFFIXES[ending] if ending in SUFFIXES else rf"\{ending}{{{_stem_latex(letter)}}}"
            )
    return rf"\mathrm{{{stem}}}" if re.fullmatch("[A-Za-z0-9]+", stem) else rf"\text{{{escape(stem)}}}"
