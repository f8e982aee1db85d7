import pytest
import sympy
from hypothesis import given, settings, strategies as st

from symcons import InputError, from_latex
from symcons.notation.reading import as_term
from symcons.notation.symbolic import to_sympy

READINGS = r"""
    p(1-p)                                  -> p*(1 - p)
    \lambda(e^t - 1)                        -> lambda*(exp(t) - 1)
    n \left( \bar{x} - \mu \right)^2        -> n*(xbar - mu)^2
    n\left(\frac{a}{b}\right)               -> n*a/b
    a(b+c)                                  -> a*(b + c)
    x[1 - (1-x)^2]                          -> x*(1 - (1 - x)^2)
    p^2(1-p)                                -> p^2*(1 - p)
    2(a+b)(a-b)                             -> 2*(a + b)*(a - b)
    \bar X_n - \overline{X_n}               -> 0
    \hat\theta_n' + \theta^* + x_{\min}     -> thetahatprime_n + thetastar + x_min
    \sigma^2_0 \, {b_0}^{a} {x}_i           -> sigma_0^2*b_0^a*x_i
    \mathrm{RSS}/\text{df} + θ              -> RSS/df + theta
    x^23 + \frac12 + \frac\alpha\beta       -> 3*x^2 + 1/2 + alpha/beta
    2^\frac{n}{2} + {a \over b}             -> 2^(n/2) + a/b
    2.5 \times 10^{-3} + 1{,}000 + 5\%      -> 1000.0525
    e^{-x^2/2\sigma^2}                      -> exp(-x^2/(2*sigma^2))
    \sqrt[3]{-8}                            -> -2
    \sqrt[3]{n} \sqrt2                      -> n^(1/3)*sqrt(2)
    \log^2 n + \log n^2                     -> log(n)^2 + log(n^2)
    \log 2\pi + \log\log n                  -> log(2*pi) + log(log(n))
    \log p \log q + \log n / n              -> log(p)*log(q) + log(n)/n
    \log_2 x + \log_{10}(y)                 -> log(x)/log(2) + log(y)/log(10)
    \ln(1+x) (1+x)                          -> log(1 + x)*(1 + x)
    \exp\Bigl\{ -a \Bigr\} \mathrm{exp}[b]  -> exp(-a)*exp(b)
    \sin^{-1} x + \cot x                    -> asin(x) + cos(x)/sin(x)
    \Gamma(a+b)^2 B(a,b) \psi(a+1)          -> gamma(a + b)^2*beta(a, b)*digamma(a + 1)
    \Phi(-x)                                -> (1 + erf(-x/sqrt(2)))/2
    2|a-b| |a-c| + \bigl| |x| - y \bigr|    -> 2*Abs(a - b)*Abs(a - c) + Abs(Abs(x) - y)
    \max\{a, b, c\} + (x-1)_+               -> Max(a, b, c) + Max(x - 1, 0)
    \lceil n/2 \rceil + (2n)! + {n \choose k} -> ceiling(n/2) + factorial(2*n) + binomial(n, k)
    \int_0^t x^2 \, {\rm d}x + t            -> t^3/3 + t
    \int_0^1 dx\, a x                       -> a/2
    \int_1^2 \frac{x\,dx}{x^2}              -> log(2)
    \int_0^1 \int_0^x y \, dy \, dx         -> 1/6
    \sum_{i=1}^3 i^2 + n                    -> 14 + n
    \sum_{1 \le i \le 3} i + \sum_{k \ge 1} 2^{-k} -> 7
    \prod_{j=0}^{1} (a + j)                 -> a*(a + 1)
    \frac{d^2}{dx^2} x^3 + 1                -> 6*x + 1
    \frac{\partial^2 x^2 y}{\partial x \partial y} -> 2*x
    \frac{\partial}{\partial \sigma^2} \sigma^4 -> 2*sigma^2
    \lim_{x \to 0^-} \frac{|x|}{x}          -> -1
    \left. x^2 \right|_0^a + \Bigl[ e^{-t} \Bigr]^{\infty}_{0} -> a^2 - 1
    (a \wedge b) + (a \vee 2b) \div c       -> Min(a, b) + Max(a, 2*b)/c
    \theta^{*2} + x^{(a-1)}                 -> thetastar^2 + x^(a - 1)
    \partial_x^2 x^3 + \sum_{k \in \{0,1\}} a^k -> 6*x + 1 + a
    \int_{x=0}^{x=a} x\,dx + \int_{[0,2]} dx -> a^2/2 + 2
    $\underbrace{a}_{\text{bias}} + b$      -> a + b
"""


@pytest.mark.parametrize("case", [case.strip() for case in READINGS.strip().splitlines()])
def test_notation_is_read_as_a_mathematician_reads_it(case):
    source, meaning = case.split(" -> ")
    assert sympy.expand(from_latex(source).doit() - to_sympy(as_term(meaning))) == 0


def test_letters_that_sympy_reserves_are_plain_symbols():
    assert from_latex("E + I + S + N + c d x").free_symbols == set(sympy.symbols("E I S N c d x"))


def test_functions_and_indexed_data_stay_opaque():
    x, i, n = sympy.symbols("x i n")
    assert from_latex("f(x+1) - g(x, n)") == sympy.Function("f")(x + 1) - sympy.Function("g")(x, n)
    assert from_latex(r"\sum_{i=1}^n y_i") == sympy.Sum(sympy.IndexedBase("y")[i], (i, 1, n))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (r"\ln(x)^a", "may apply to x or to the logarithm"),
        ("1/2n", "add brackets"),
        (r"\log 1/2", "add brackets"),
        (r"2\frac{1}{3}", "mixed number"),
        (r"K\left(\frac{a}{b}\right)", "product or a function"),
        (r"\log\frac{a}{b} x", "may go on further"),
        (r"x^\top A x", "matrices"),
        (r"\mathbf{x} + 1", "matrices"),
        (r"1 + 2 + \dots + n", "ellipsis"),
        ("O(n)", "asymptotic"),
        (r"\E[X]", r"\\E"),
        (r"\int f \, d\mu", "measure"),
        (r"\sum_i x_i", "lower and an upper"),
        (r"\prod_{i=1}^n x_i \theta", "where the product ends"),
        (r"\prod_{j=1}^k (n - j) / k!", "inside the product or outside"),
        (r"\log 1/x", "add brackets"),
        (r"(f + g)(x)", "may be applied"),
        (r"p(x) \frac{p}{q}(x)", "may be applied"),
        (r"\log \Gamma(a) b", "may go on further"),
        (r"\theta^{(t+1)}", "an index or a power"),
        (r"a + b \wedge c", "how far"),
        ("10^-3", "needs braces"),
        ("1e-3", "power of ten"),
        ("n!!", "double factorial"),
        ("x = 1", "'='"),
        ("(x", "ends too soon"),
        ("", "ends too soon"),
        ("(" * 500 + "x" + ")" * 500, "nested deeper"),
        ("x" + "/2" * 500, "nested deeper"),
        ("x+" * 30_000, "tokens"),
        ("10^{10^{10}}", "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_ambiguous_or_unknown_is_refused_with_its_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        from_latex(source)


PIECES = r"""x n i d e f E T 0 1 2 . + - / ^ _ ' ! , ; = & | ( ) [ ] { } { } \{ \} \\ \, \frac \sqrt \sum \prod \int
    \lim \to \infty \log \exp \max \left \right \big \bar \hat \mathrm \text \operatorname \partial \binom \over
    \wedge \choose \le \in \Gamma \psi \pi \cdot \begin{cases} \end{cases} \rm \lvert \rvert \langle \rangle \underbrace
    ² ٣ _{i=1}^n dx"""


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=12).map(" ".join) | st.text(max_size=12))
def test_any_text_is_read_or_refused(source):
    try:
        assert isinstance(from_latex(source), sympy.Basic)
    except InputError as error:
        assert str(error)
