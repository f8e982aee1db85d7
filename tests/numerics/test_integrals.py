import pytest
from flint import arb

from proofs_check.balls import enclose, precision
from symcons import InputError, Undecided
from symcons.notation.reading import as_term
from symcons.numerics.integrals import integral, rough_total, series
from symcons.numerics.tails import Divergent

INTEGRALS = """
x^2; 1; 0; -1/3
exp(-x^2); -oo; oo; sqrt(pi)
1/(1 + x^2); -oo; oo; pi
x^(-0.999)*exp(-x); 0; oo; gamma(0.001)
log(x)*log(1 - x); 0; 1; 2 - pi^2/6
sqrt(1 - x)*log(1 - x); 0; 1; -4/9
log(1 + 1/x^2); 0; oo; pi
exp(-1/x)/x^2; 0; 1; exp(-1)
Abs(x - 1/3)^(-1/2); 0; 1; 2*sqrt(1/3) + 2*sqrt(2/3)
Min(1, 1/x^2); -oo; oo; 4
Abs(sin(5*x)); 0; pi; 2
Abs(x^2 - 2); 0; 2; (8*sqrt(2) - 4)/3
exp(-Abs(Abs(x) - 1)); -oo; oo; 4 - 2/E
log(sin(pi*x)); 0; 1; -log(2)
(1 - cos(x))/x^2*exp(-x); 0; oo; pi/4 - log(2)/2
x/(exp(x) - 1); 0; oo; pi^2/6
exp(-x - exp(-x)); -oo; oo; 1
x^2*exp(-x)/(1 + exp(-x))^2; -oo; oo; pi^2/3
x^(-1.001); 1; oo; 1000
1/(x*log(x)^2); 2; oo; 1/log(2)
x^(sqrt(2) - 2)*(1 - x)^(pi - 4); 0; 1; beta(sqrt(2) - 1, pi - 3)
x^300000000*(1 - x)^700000000; 0; 1; beta(300000001, 700000001)
x^101; -1; 2; (2^102 - 1)/102
sin(x)^100; -2; 2*pi - 2; 2*pi*binomial(100, 50)/2^100
exp(-(x - 1000)^2*10^12); -oo; oo; sqrt(pi)/10^6
exp(-x^2) + exp(-10^8*(x - 37)^2); -oo; oo; sqrt(pi)*1.0001
exp(-log(x)^2/2)/x; 0; oo; sqrt(2*pi)
exp(-x^2/2)*(1 + erf(3*x)); -oo; oo; sqrt(2*pi)
x^2/(1 + exp(x^3)); 0; oo; log(2)/3
erfc(x); 0; oo; 1/sqrt(pi)
loggamma(x); 0; 1; log(2*pi)/2
1/sqrt(2 - x^2); 0; sqrt(2); pi/2
asin(x); 0; 1; pi/2 - 1
atan(x)/x^2; 1; oo; pi/4 + log(2)/2
sin(200*x)*exp(-x); 0; oo; 200/40001
floor(x)*x; 0; 3; 13/2
log(Abs(x)); -1; 1; -2
log(-log(x)); 0; 1; digamma(1)
sin(x)/x; 0; oo; pi/2
(sin(pi*x)/(pi*x))^2; -oo; oo; 1
cos(3*x + 1)/(1 + x^2); -oo; oo; pi*exp(-3)*cos(1)
log(1 + exp(-x))/(1 + x^2)^2 - log(1 + exp(x))/(1 + x^2)^2; 0; oo; -1/2
(log(exp(-x^2) + exp(-(x - 2)^2)) - log(cosh(2*x - 2)))/(1 + x^2)^2; -oo; oo; pi/2*(log(2) - 3)
x*log(-log(x)); 0; 1; (digamma(1) - log(2))/2
exp(-2*x)*besseli(0, x); 0; oo; 1/sqrt(3)
log(1 - cos(x)); 0; pi; -pi*log(2)
sqrt(1 + cos(x)); 0; 2*pi; 4*sqrt(2)
sqrt(cosh(x) - 1); 0; 2; 2*sqrt(2)*(cosh(1) - 1)
exp(-asinh(x)^2); -oo; oo; sqrt(pi)*exp(1/4)
gamma(x)/gamma(x + 2); 1; 10^4; log(20000/10001)
"""
SUMS = """
1/x^2; 1; oo; pi^2/6
x^(-1.1); 1; oo; zeta(1.1)
x^2*3^x/factorial(x); 0; oo; 12*exp(3)
x*10000^x*exp(-10000)/factorial(x); 0; oo; 10000
binomial(1000, x)*x; 0; 1000; 1000*2^999
1/(1 + x^2); -oo; oo; pi/tanh(pi)
gamma(x)/gamma(x + 5/2); 1; oo; 2/(3*gamma(5/2))
(-1)^x/x; 1; oo; -log(2)
(-1/2)^x; 0; oo; 2/3
Abs(x - 3)/2^x; 0; oo; 9/2
Max((-1)^x, 0); 0; 1002; 502
Min((-1/2)^x, 0); 0; oo; -2/3
7; 1; 8; 56
x; 1/2; 7/2; 6
"""


def rows(function, table):
    return [pytest.param(function, *line.split(";"), id=line) for line in table.strip().splitlines()]


@pytest.mark.parametrize("digits", [2, 30])
@pytest.mark.parametrize(("function", "term", "low", "high", "value"), rows(integral, INTEGRALS) + rows(series, SUMS))
def test_known_values_are_enclosed(function, term, low, high, value, digits):
    ball = function(term, "x", low, high, digits).ball
    with precision(400):
        assert ball.overlaps(enclose(as_term(value), {}))
        assert 2 * ball.rad() * 10**digits < abs(ball)


def test_an_integral_that_cancels_is_a_tiny_ball_around_zero():
    result = integral("x*exp(-x^2)", "x", "-oo", "oo")
    assert 0 in result
    assert result.upper < 1e-60


def test_a_tolerance_ends_the_search_early():
    assert 1e-60 < integral("x*exp(-x^2)", "x", "-oo", "oo", tolerance=1e-5).upper < 1e-5


@pytest.mark.parametrize(
    ("function", "term", "low", "high"),
    [
        (integral, "1/x", 0, 1),
        (integral, "1/(x*log(x))", 2, "oo"),
        (integral, "1/(x - sqrt(2))^2", 0, 2),
        (integral, "exp(sqrt(x))/x^50", 1, "oo"),
        (series, "1/x", 1, "oo"),
    ],
)
def test_divergence_is_proved(function, term, low, high):
    with pytest.raises(Divergent):
        function(term, "x", low, high)


@pytest.mark.parametrize(
    ("function", "term", "low", "high", "cause"),
    [
        (integral, "log(x)", -1, 1, "undefined near -"),
        (integral, "sqrt(x)^2", -1, 2, "undefined near -"),
        (series, "sqrt(300 - x)*exp(-x)", 0, "oo", "undefined near"),
        (integral, "tan(x)", 0, 2, "near 1.5708"),
        (integral, "sin(x)", 0, "oo", "near oo"),
        (series, "x/x", 0, 100, "undefined near 0"),
        (series, "1/x", 0, 5, "undefined near 0"),
        (series, "(-1)^x", 0, "oo", "tend to 0"),
    ],
)
def test_what_has_no_value_is_refused_with_the_place(function, term, low, high, cause):
    with pytest.raises(Undecided, match=cause):
        function(term, "x", low, high)


def test_a_free_symbol_is_bad_input():
    with pytest.raises(InputError, match="needs a value for a"):
        integral("a*t", "t", 0, 1)


def test_a_wide_parameter_gives_a_ball_for_all_its_values():
    with precision(64):
        ball = rough_total(as_term("exp(-a*t)"), "t", 0, "oo", {"a": arb(2, 0.125)}, 20, discrete=False)
        assert ball.rad() < 0.2
        assert all(ball.contains(1 / arb(a)) for a in (1.876, 2, 2.124))
