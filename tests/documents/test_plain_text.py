"""Files with no directives, in which a plain equals sign may be a definition or a condition."""

import pytest

from symcons import check


@pytest.mark.parametrize(
    "text",
    [
        r"\[ y = (a+b)^2 = a^2 + ab + b^2 \]",
        r"\[ g = 0 \quad \text{if } a = 1 \] \[ f(x) = x^{1-1} = 1 \] \[ y = (a-1) - b = b - (a-1) \]",
        r"\[ L = \frac{1}{\sqrt{2\pi\sigma}} = \frac{1}{\sqrt{2\pi\sigma^2}} \]",
        r"If $b = 1$ it is flat. In general \[ y = a(b-1) + a = a + a(1-b) \]",
        r"At the mode \[ ab = a + b. \] Also \[ y = (a-b)^2 = a^2 - b^2 \]",
        r"\[ m = \int_0^\infty x e^{-\lambda x} dx = \frac{1}{\lambda} \]",
        r"\[ y = 1 - x^2 \ge e^{-x^2} \]",
        r"\[ \frac12 + \frac13 = \frac25 \]",
        r"\[ y = \sqrt{a^2 + b^2} = a + b \]",
        r"\[ v = (1/s + n/t)^{-1} = \frac{st}{nt + s} \]",
        r"\[ y = (x + 2)^2 = 3x^2 - 7x + 11 = x^2 + 4x + 4 \]",
        r"\[ S = \sum_{i=1}^n (x_i - c)^2 = \sum_{i=1}^n x_i^2 - c \sum_{i=1}^n x_i + nc^2 \]",
        r"\[ v = \frac{a}{a+b} - \frac{a^2}{(a+b)^2} = \frac{ab}{a+b} \]",
        r"\[ L = \prod_{i=1}^n \frac{e^{-x_i^2}}{\sqrt{2\sigma}} = (2\sigma^2)^{-n/2} e^{-\sum_{i=1}^n x_i^2} \]",
        r"\[ m = e^{2\sigma^2} - e^{\sigma^2} = e^{\sigma^2} (e^{\sigma^2} + 1) \]",
    ],
)
def test_a_slip_that_no_reading_mends_is_refuted(statuses, text):
    assert statuses(text).endswith("refuted")


@pytest.mark.parametrize(
    "text",
    [
        r"\[ x^2 = 2x \]",
        r"\[ f'(x) = 2x - 4 = 0 \]",
        r"\[ 0 = 2x - 4 = x - 2 \]",
        r"The optimum satisfies \[ \lambda = x^2 = 2x \]",
        r"It is wrong to write \[ y = (a+b)^2 = a^2 + b^2 \]",
        r"\[ y = p^2 + pq = 1 - q + 0p \] where $q = 1 - p$.",
        r"On the circle $x^2 + y^2 = 1$, so \[ z = x^3 + xy^2 + y = x + y \]",
        r"With $a = \sup_t tb$, \[ z = a + b = 2a - b \]",
        r"\[ L \propto c \quad\text{where}\quad c = a + b \] \[ z = c^2 + a + b = c^2 + c + 0ab \]",
        r"\[ t = a + b = 1 \] \[ z = a^2 + ab + b = a + b \]",
        r"\[ p \propto 2 e^{-x} = e^{-x} \]",
        r"\[ v = \mu \, \mathrm{E}(X) + \mu = \mathrm{E}(X)^2 + \mu \]",
        r"\[ \pi(1-\pi) = 0.21 \] \[ \sin 30 = 0.5 \]",
        r"\[ 0 < \pi < 1 \]",
        r"On the unit circle \[ z = x^2 + 2xy + y^2 = 1 + 2xy \]",
        r"\[ d = |2 V| = 4 |V| \]",
        r"\begin{align} y &= 2x = x + x \\ -x \\ &= 1 \end{align}",
        r"\[ y = x^2 + x = 2x \]",
        r"\[ y = |x - 1| = 1 - x \]",
        r"\[ y = \sqrt{x^2} = -x \]",
        r"\[ y = \cos(2\pi n) + n = 1 + n \]",
        r"\[ y = x^2 \le x \]",
        r"\[ y = 10^6 n^5 \le e^n \]",
        r"\[ H = x \log 8 = 3x \]",
        r"\[ y = \frac{x}{3} = 0.33 x \]",
        r"\[ z = (x + i)(x - i) + i = x^2 + 1 + i \]",
        r"\[ z = x + y \overset{H_0}{=} x - y \]",
        r"\[ s = \sum_{i=1}^n p_i (x_i + 1) = \sum_{i=1}^n p_i x_i + 1 \]",
        r"\[ C = (AB)^{-1} = A^{-1} + B \]",
        r"\[ y = \psi(x + 1) = x \psi(x) \]",
        r"Let $u := 2x$. Now let $u$ be thrice $x$: \[ y = u + x = 4x \]",
        r"Heads has chance $p$ and tails $q$. \[ v = p^2 q + q^2 p = pq \]",
        r"Of $n$ trials $k$ succeed and $m$ fail. \[ z = nk - k^2 + m = km + n - k \]",
        r"Let $s$ be a random sign. \[ y = (1 + s)^2 = 2 + 2s \]",
        r"Let $n$ be even. \[ y = (-1)^n n = n \] \[ z = 2 \lfloor n/2 \rfloor = n \]",
        r"Let $r$ be the root of $r^2 - r - 3$. It is irrational. We go on. \[ y = r^3 = 4r + 3 \]",
        r"The groups have equal sizes. So \[ s = \frac1n + \frac1m = \frac{4}{n + m} \]",
        r"Take $n = 2$. Then \[ v = \frac{n x}{n - 1} = n x \]",
        r"\[ y = (1 + h)^2 = 1 + 2h \] to first order.",
        r"Setting the slope to zero gives \[ g = \frac{k}{p} = \frac{1-k}{1-p} \]",
        r"The step size is tuned, so \[ R = \frac{K}{\eta} + \eta T = \frac{K}{\eta} + \sqrt{KT} \]",
        r"The data are centred: \[ S = \sum_{i=1}^n (x_i - c)^2 = \sum_{i=1}^n x_i^2 + nc^2 \]",
        r"\[ N = 1000/3 = 333 \]",
        r"\[ 2 + 3 \equiv 1 \pmod 4 \] \[ 0 = 1 \]",
    ],
)
def test_no_alarm_while_another_reading_survives(statuses, text):
    assert "refuted" not in statuses(text)


@pytest.mark.parametrize(
    "text",
    [
        r"For square matrices $A$ and $B$, \[ AB = BA \]",
        r"Let $u, v$ be two vectors. \[ u \times v = v \times u \]",
        r"For complex $z$, \[ |z|^2 = z^2 \]",
        r"\[ X^\top X \] \[ XY = YX \]",
        r"Let $P \in \mathbb{R}^{n \times n}$. \[ (P + Q)^2 = P^2 + 2PQ + Q^2 \]",
        r"\[ u^T v \] \[ |u|^2 = u^2 \]",
        "% symcons: matrix a, b\n" + r"\[ ab = ba \]",
    ],
)
def test_matrices_are_never_taken_for_numbers(steps, text):
    (step,) = steps(text)
    assert step.status == "unread"
    assert "matrix" in step.reason


def test_omitted_hypotheses_are_named(steps):
    root, product = steps(r"\[ \sqrt{\sigma^2} = \sigma \] \[ \log \prod_{i=1}^n x_i = \sum_{i=1}^n \log x_i \]")
    assert (root.status, root.conditions) == ("conditional", ("sigma > 0",))
    assert (product.status, product.conditions) == ("conditional", ("x_i > 0",))


def test_earlier_equations_serve_as_definitions_and_are_cited(steps):
    definition, use, restatement = steps("\\[ q = 1 - p \\]\n\\[ pq = p - p^2 \\]\n\\[ q = 1 - p \\]")
    assert definition.status == restatement.status == "assumed"
    assert (use.status, use.conditions) == ("conditional", ("q = 1 - p (line 1)",))


def test_the_value_in_an_earlier_case_does_not_explain_an_equation_to_solve(statuses):
    assert statuses(r"\[ a = 1 \] \[ 0 = (a - 1) x \] \[ a x = x \]") == "assumed unknown conditional"


def test_an_unknown_step_comes_with_the_directive_that_would_settle_it(steps):
    (step,) = steps(r"$$ 2 K(p) = p $$", "note.md")
    assert (step.status, step.suggestion) == ("unknown", "<!-- symcons: let K(p) = ... -->")


def test_opaque_functions_and_moments_obey_linearity(statuses):
    text = r"""
        \[ \frac{p(y|\theta) \, p(\theta)}{p(\theta)} = p(y|\theta) \]
        \[ \int_{\mathcal X} (2 f(x) + g(x)) \,dx = 2 \int_{\mathcal X} f(x) \,dx + \int_{\mathcal X} g(y) \,dy \]
        \[ \mathrm{E}[(X - \mathrm{E}[X])^2] = \mathrm{E}[X^2] - \mathrm{E}[X]^2 \]
        \[ \int x e^x dx = (x - 1) e^x + C \]
        \[ \mathrm{E}[X] = X \] \[ \mathrm{Var}(w(k)) = 0 \]"""
    assert statuses(text) == "conditional derived derived derived unknown unknown"


def test_a_bound_in_a_sentence_is_a_hypothesis_and_is_cited(steps):
    before, after = steps("Let $x > 2$.\n\\[ 2x < x^2 \\] \\[ 4t^2 \\le t \\]\nfor all $0 < t < 1/4$.")
    assert (before.status, before.conditions) == ("conditional", ("x > 2 (line 1)",))
    assert (after.status, after.conditions) == ("conditional", ("0 < t (line 3)", "t < 1/4 (line 3)"))


def test_a_usual_constraint_that_would_mend_a_step_is_suggested(steps):
    _, step = steps(r"\[ v = p^2 - q^2 = p - q \]")
    assert (step.status, step.suggestion) == ("unknown", "% symcons: assume q = 1 - p")


def test_a_conditional_step_without_a_certificate_says_so(write):
    report = check(write(r"\[ \int_0^\infty e^{-cx} dx = 1/c \]"))
    assert "conditional: holds if c > 0; by computer algebra" in report.text()
