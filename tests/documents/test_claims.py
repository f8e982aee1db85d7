"""Files with directives, in which every displayed relation is a claim."""

from fractions import Fraction

import pytest

import proofs_check
from symcons import InputError

ASSUMED = r"% symcons: assume n \in \mathbb{N}, n \ge 1, 0 < p < 1, a, b, \lambda > 0" + "\n"
# Each true step, and a slip in it.
DERIVED = [
    (r"\frac{d}{dx} \log(1+e^x) = \frac{e^x}{1+e^x}", r"{e^x}{1", "{1}{1"),
    (r"\lim_{n\to\infty} (1 + a/n)^n = e^{a}", "e^{a}", "e^{-a}"),
    (r"\lim_{n\to\infty} p^n = 0", "= 0", "= p"),
    (r"\int_0^\infty x^{a-1} e^{-bx} \,dx = \frac{\Gamma(a)}{b^a}", "b^a", "b"),
    (r"\int_1^\infty x^{-a-1} \,dx = \frac{1}{a}", r"a-1} \,dx = \frac{1}{a}", r"a} \,dx = \frac{1}{a-1}"),
    (r"\int_a^\infty e^{-x^2/2} dx \le \int_a^\infty \frac{x}{a} e^{-x^2/2} dx", r"\le", r"\ge"),
    (r"\int_0^1 e^{-x^2} dx = 0.7468", "68", "69"),
    (r"\Bigl[ x^3 \Bigr]_0^a = a^3", "= a^3", "= 3a^2"),
    (r"\sum_{k=0}^{n} k \binom{n}{k} p^k (1-p)^{n-k} = np", "= np", "= p"),
    (r"\sum_{j=0}^\infty (2p-1)^j = \frac{1}{2-2p}", "2-2p", "2p"),
    (r"\sum_{j=0}^\infty j (1-2p)^j = \frac{1-2p}{4p^2}", "4p^2", "2p"),
    (r"\sum_{k=0}^\infty \frac{x^k}{k!} = e^{x}", "e^{x}", "e^{-x}"),
    (r"\sum_{k=1}^{\infty} e^{-ak} < \infty", "-ak", "ak"),
    (r"\sum_i (X_i - \theta)^2 = \sum_i X_i^2 - 2\theta \sum_i X_i + n\theta^2", "- 2", "-"),
    (r"\sum_{i=1}^{n+1} x_i = \sum_{i=1}^n x_i + x_{n+1}", "+ x_{n+1}", "+ x_n"),
    (r"\sum_{i=1}^n \sum_{j=1}^m y_{ij} = \sum_{j=1}^m \sum_{i=1}^n y_{ij}", "n y_{ij}", "n y_{ji}"),
    (r"\sum_{k=1}^n \frac1k \le 1 + \log n", "1 + ", ""),
    (r"\sum_{i=1}^n (x_i - a)^2 + b \ge b", "^2", ""),
    (r"\prod_{i=1}^n \lambda e^{-\lambda x_i} = \lambda^n e^{-\lambda \sum_{i=1}^n x_i}", r"\lambda^n", r"\lambda"),
    (r"\operatorname{Var}(aX + b) = a^2 \operatorname{Var}(X)", "a^2", "a"),
    (r"\mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) + 2 \mathrm{Cov}(X, Y)", "+ 2", "+"),
    (r"\sum_{i=1}^n e^{x_i} \ge n \exp(\frac1n \sum_{i=1}^n x_i)", r"\ge", r"\le"),
    (r"e^{a \mathbb{E}[X]} \le \mathbb{E}[e^{aX}]", r"\le", r"\ge"),
    (r"\sum_{k=n+1}^\infty k^{-2} \le \int_n^\infty x^{-2} dx", "n+1", "n"),
    (r"\frac{m}{m + a} \xrightarrow[m \to \infty]{} 1", "{} 1", "{} a"),
    (r"\frac{\sin ax}{x} \to a \quad \text{as } x \to 0", r"\to a", r"\to 1"),
    (r"\sum_{k=0}^n k \binom{n}{k} = n2^{n-1}", "n-1", "n"),
    (r"\mathrm{Cov}(X, Y) + \mathbb{E}[X] \mathbb{E}[Y] = \mathbb{E}[XY]", ") +", ") -"),
]


@pytest.mark.parametrize(("step", "right", "wrong"), DERIVED, ids=[case[0][:30] for case in DERIVED])
def test_a_true_step_is_derived_and_a_slip_in_it_refuted(statuses, step, right, wrong):
    assert statuses(rf"{ASSUMED}\[ {step} \] \[ {step.replace(right, wrong)} \]") == "derived refuted"


def test_a_scalar_step_has_a_certificate_that_the_checker_replays(steps):
    true, false = steps(ASSUMED + r"\[ \log a \le a - 1 \le \frac{a}{2} \]")
    assert (true.status, false.status) == ("proved", "refuted")
    for step in (true, false):
        proofs_check.check(step.certificate)
    a = float(Fraction(false.witness["a"]))
    assert [float(value) for value in false.values] == pytest.approx([a - 1, a / 2])


def test_a_missing_hypothesis_is_named_and_raises_no_alarm(steps):
    found = steps(r"""
        % symcons: assume n \in \mathbb{N}
        \[ \frac{x}{x} = 1 \] \[ \log x^2 = 2 \log x \] \[ 2^n > 1 \]""")
    assert [(step.status, *step.conditions) for step in found] == [
        ("conditional", "x != 0"),
        ("conditional", "x > 0"),
        ("conditional", "n >= 1"),
    ]


def test_a_step_that_is_false_for_a_sign_that_is_allowed_is_refuted(statuses):
    assert statuses(ASSUMED + r"\[ \sqrt{x^2} = x \] \[ \int_0^1 \sqrt{\mu^2 x^2} dx = \mu/2 \]") == "refuted refuted"


def test_a_limit_is_checked_where_a_coefficient_vanishes(statuses):
    assert statuses(ASSUMED + r"\[ \lim_{m\to\infty} \frac{1}{1 + m(x-7)^2} = 0 \]") == "refuted"


def test_a_sum_that_may_be_empty_names_its_range(steps):
    (step,) = steps(ASSUMED + r"\[ \sum_{k=3}^n 1 = n - 2 \]")
    assert step.conditions == ("3 <= n",)


def test_algebra_does_not_pass_a_step_that_is_undefined_where_it_is_claimed(statuses):
    text = r"""
        \[ \sum_{k=1}^\infty (\frac1k - \frac1{k+1}) = \sum_{k=1}^\infty \frac1k - \sum_{k=1}^\infty \frac1{k+1} \]
        \[ \sum_{i=1}^n \log x_i^2 = 2 \sum_{i=1}^n \log x_i \]"""
    assert statuses(ASSUMED + text) == "unknown unknown"


def test_contradictory_assumptions_prove_nothing(statuses):
    assert (
        statuses("% symcons: assume x > 1, x < 0\n" + r"\[ x \le -7 \] \[ \frac{d}{dx} x = 1 \]") == "unknown unknown"
    )


def test_decimals_agree_with_what_rounds_to_them(statuses):
    text = r"""
        \[ \log 2 = 0.693 \] \[ \log 2 = 0.694 \]
        \[ 2 \cdot 0.693 = \log 4 \] \[ e^{-9} \approx 1.2 \times 10^{-4} \]"""
    assert statuses(ASSUMED + text) == "proved refuted unknown proved"


def test_definitions_unfold_under_derivatives_and_sums(statuses):
    text = r"""
        % symcons: let g(t) = t^2 + u, z_i = 2 x_i
        With $u := 3t$ and \[ s^2 := 4 t^2 \]
        \[ g'(t) = 2t + 3 \] \[ \frac{dg}{dt} = 2t + 3 \] \[ g(1) = 4 \]
        \[ \sum_{j=1}^n z_j = 2 \sum_{i=1}^n x_i \] \[ s = 2|t| \]"""
    assert statuses(text) == "assumed derived derived proved derived proved"


def test_a_multiple_in_an_index_is_put_into_a_definition(statuses):
    assert statuses(ASSUMED + r"\[ u_n := 1/n \] \[ u_{2n} < u_n \]") == "assumed proved"


def test_proportionality_is_in_the_argument_of_the_first_side(statuses):
    text = r"""
        \[ f(y | \lambda) \propto y \lambda \propto \lambda \]
        \[ f(\lambda | y) \propto y \lambda \cdot \lambda^a \propto \lambda^{a+1} \propto \lambda^a \]"""
    assert statuses(ASSUMED + text) == "unread unread unknown derived refuted"


def test_a_condition_beside_a_step_is_its_hypothesis(statuses):
    text = r"""
        \[ x^2 \le x \quad \text{for } 0 \le x \le 1 \] \[ |x| = x, \qquad x > 0 \]
        \[ x^2 \le x \quad \text{for small } x \] \[ x > 1 \Rightarrow x^2 > x \] \[ k^2 = 0, \quad k = 0, 1, 2 \]"""
    assert statuses(ASSUMED + text) == "proved proved unknown assumed proved unknown"


@pytest.mark.parametrize(
    "text",
    [
        r"\[ f(x+y) = f(x) + f(y) \]",
        r"\[ \frac{dy}{dx} = 2x \]",
        r"\[ \mathbb{E}[X] = a \]",
        r"\[ \mathrm{Var}(X+Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) \]",
        r"\[ i^2 = -1 \]",
        r"\[ \sum_{i=1}^n (x_i - \hat x) = 0 \]",
        r"\[ u := \sup_x x \] \[ u = 1 \]",
        r"\[ RSS = TSS - ESS \]",
        r"\[ 1000 = 1,000 \]",
        r"\[ \log 2/a = \log 2 - \log a \]",
        r"\[ u_n := 1/n \] \[ u_{mn} = u_m u_n \]",
    ],
)
def test_what_the_directives_leave_open_is_not_refuted(statuses, text):
    assert statuses(ASSUMED + text).endswith("unknown")


def test_declared_functions_and_random_variables(statuses):
    text = r"""
        % symcons: function f
        % symcons: assume X \sim N(\mu, \sigma^2), K \sim Poisson(\lambda), \sigma > 0
        % symcons: independent X, K
        \[ f(x+y) = f(x) + f(y) \] \[ \frac{d}{dx} f(x)^2 = 2 f(x) f'(x) \]
        \[ \mathbb{E}[X^2] = \mu^2 + \sigma^2 \] \[ \mathrm{Var}(X + K) = \sigma^2 + \lambda \]
        \[ \mathbb{E}[K^2] = \lambda^2 \]
    """
    assert statuses(text) == "refuted derived derived derived refuted"


def test_assumptions_about_indexed_data_hold_for_every_index(statuses):
    text = r"""
        % symcons: assume w_i > 0, \sum_{i=1}^n w_i = 1
        \[ \sum_{i=1}^n w_i (x_i + 1) = \sum_{i=1}^n w_i x_i + 1 \] \[ |w_2| = w_2 \] \[ \sum_{i=1}^n 2 w_i = 1 \]"""
    assert statuses(text) == "derived proved refuted"


def test_directives_can_be_scoped_forgotten_and_switched_off(statuses):
    text = r"""
        % symcons: begin
        % symcons: assume x > 0
        \[ |x| = x \]
        % symcons: end
        \[ |x| = x \]
        % symcons: assume x in (0, 1], sigma >= 0 and 0 < \pi < 1
        \[ |x \sigma| \le \sigma \] \[ \pi^2 < \pi \]
        % symcons: forget x
        \[ |x| = x \]
        % symcons: off
        \[ 1 = 2 \]
        % symcons: on
    """
    assert statuses(text) == "proved refuted proved proved refuted"


def test_the_directives_of_an_included_file_end_with_it(write, statuses):
    write("% symcons: assume y > 0\n" + r"\[ |xy| = xy \]", "part.tex")
    assert statuses("% symcons: assume x > 0\n" + r"\input{part} \[ |y| = y \]") == "proved refuted"


def test_skip_covers_a_display_or_a_line(statuses):
    text = r"""
        % symcons: skip
        \[ 1 + 1 = 3 = 2 + 2 \]
        \[ 1 + 1 = 3 \] % symcons: skip
        \begin{align}
          1 + 1 &= 1 + 2 \\ % symcons: skip
          &= 2 + 2 \\
          % symcons: skip
          &= 2 + 3
        \end{align}
        \[ x = 3 \]
    """
    assert statuses(text) == "assumed assumed assumed assumed refuted assumed assumed"


@pytest.mark.parametrize(
    ("directive", "cause"),
    [
        ("asume x > 0", "must start with one of assume"),
        ("assume x", "expected a relation"),
        ("assume 0 < p, q < 1", "two readings"),
        (r"assume x \in \mathcal{X}", "set"),
        (r"assume X \sim Gamma(2, 1)", "rate= or scale="),
        ("let x", "expected a definition"),
        ("end", "no 'begin'"),
    ],
)
def test_a_bad_directive_is_refused_at_its_place(steps, directive, cause):
    with pytest.raises(InputError, match=f"paper.tex:2:1: .*{cause}"):
        steps(f"Text\n% symcons: {directive}\n")
