"""The built-in scalar families. Everything else about a family is derived from its entry here."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Family:
    """`density` is written in `x`, and holds from `low` to `high`, where 0^0 is 1.

    `positional` counts the leading parameters that cannot be misread without their names.
    `alternatives` gives, for another name, the parameter that it stands in for and that parameter's value.
    A density that is not `normalised` leaves its constant to be derived.
    """

    parameters: str
    constraints: str
    low: str
    high: str
    density: str
    positional: int
    discrete: bool = False
    normalised: bool = True
    integers: str = ""
    alternatives: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    defaults: Mapping[str, int] = field(default_factory=dict)


BY_SCALE = {"scale": ("rate", "1/scale")}
BY_VARIANCE = {"var": ("sd", "sqrt(var)")}

# fmt: off
FAMILIES = {
    "Bernoulli": Family("p", "0 <= p <= 1", "0", "1", "p^x*(1 - p)^(1 - x)", 1, discrete=True),
    "Binomial": Family(
        "n p", "n >= 0, 0 <= p <= 1", "0", "n", "binomial(n, x)*p^x*(1 - p)^(n - x)", 2, discrete=True, integers="n"),
    "DiscreteUniform": Family(
        "low high", "low <= high", "low", "high", "1/(high - low + 1)", 2, discrete=True, integers="low high"),
    "Geometric": Family("p", "0 < p <= 1", "0", "oo", "p*(1 - p)^x", 1, discrete=True),
    "NegativeBinomial": Family(
        "r p", "r > 0, 0 < p <= 1", "0", "oo", "gamma(x + r)/(gamma(r)*factorial(x))*p^r*(1 - p)^x", 2, discrete=True),
    "Poisson": Family("rate", "rate >= 0", "0", "oo", "rate^x*exp(-rate)/factorial(x)", 1, discrete=True),
    "Beta": Family("a b", "a > 0, b > 0", "0", "1", "x^(a - 1)*(1 - x)^(b - 1)/beta(a, b)", 2),
    "BetaPrime": Family("a b", "a > 0, b > 0", "0", "oo", "x^(a - 1)*(1 + x)^(-a - b)/beta(a, b)", 2),
    "Cauchy": Family("loc scale", "scale > 0", "-oo", "oo", "scale/(pi*(scale^2 + (x - loc)^2))", 2),
    "ChiSquared": Family("df", "df > 0", "0", "oo", "x^(df/2 - 1)*exp(-x/2)/(2^(df/2)*gamma(df/2))", 1),
    "ContinuousBernoulli": Family("p", "0 < p < 1", "0", "1", "p^x*(1 - p)^(1 - x)", 1, normalised=False),
    "Exponential": Family("rate", "rate > 0", "0", "oo", "rate*exp(-rate*x)", 0, alternatives=BY_SCALE),
    "Gamma": Family(
        "shape rate", "shape > 0, rate > 0", "0", "oo", "rate^shape*x^(shape - 1)*exp(-rate*x)/gamma(shape)", 1,
        alternatives=BY_SCALE),
    "Gumbel": Family("loc scale", "scale > 0", "-oo", "oo", "exp(-(x - loc)/scale - exp(-(x - loc)/scale))/scale", 2),
    "HalfCauchy": Family("scale", "scale > 0", "0", "oo", "2*scale/(pi*(scale^2 + x^2))", 1),
    "HalfNormal": Family("sd", "sd > 0", "0", "oo", "sqrt(2/pi)*exp(-x^2/(2*sd^2))/sd", 0, alternatives=BY_VARIANCE),
    "InverseGamma": Family(
        "shape scale", "shape > 0, scale > 0", "0", "oo", "scale^shape*x^(-shape - 1)*exp(-scale/x)/gamma(shape)", 1),
    "InverseGaussian": Family(
        "mean shape", "mean > 0, shape > 0", "0", "oo",
        "sqrt(shape/(2*pi*x^3))*exp(-shape*(x - mean)^2/(2*mean^2*x))", 1),
    "Kumaraswamy": Family("a b", "a > 0, b > 0", "0", "1", "a*b*x^(a - 1)*(1 - x^a)^(b - 1)", 2),
    "Laplace": Family("loc scale", "scale > 0", "-oo", "oo", "exp(-Abs(x - loc)/scale)/(2*scale)", 2),
    "Logistic": Family(
        "loc scale", "scale > 0", "-oo", "oo", "exp(-(x - loc)/scale)/(scale*(1 + exp(-(x - loc)/scale))^2)", 2),
    "LogNormal": Family(
        "mu sigma", "sigma > 0", "0", "oo", "exp(-(log(x) - mu)^2/(2*sigma^2))/(sqrt(2*pi)*sigma*x)", 1),
    "Lomax": Family("shape scale", "shape > 0, scale > 0", "0", "oo", "shape/scale*(1 + x/scale)^(-shape - 1)", 0),
    "Maxwell": Family("scale", "scale > 0", "0", "oo", "sqrt(2/pi)*x^2*exp(-x^2/(2*scale^2))/scale^3", 1),
    "Normal": Family(
        "mean sd", "sd > 0", "-oo", "oo", "exp(-(x - mean)^2/(2*sd^2))/(sqrt(2*pi)*sd)", 1, alternatives=BY_VARIANCE),
    "Pareto": Family("shape scale", "shape > 0, scale > 0", "scale", "oo", "shape*scale^shape*x^(-shape - 1)", 0),
    "Rayleigh": Family("scale", "scale > 0", "0", "oo", "x*exp(-x^2/(2*scale^2))/scale^2", 1),
    "StudentT": Family(
        "df loc scale", "df > 0, scale > 0", "-oo", "oo",
        "(1 + ((x - loc)/scale)^2/df)^(-(df + 1)/2)/(sqrt(df)*beta(df/2, 1/2)*scale)", 3,
        defaults={"loc": 0, "scale": 1}),
    "Uniform": Family("low high", "low < high", "low", "high", "1/(high - low)", 2),
    "VonMises": Family(
        "loc concentration", "concentration >= 0", "-pi", "pi",
        "exp(concentration*cos(x - loc))/(2*pi*besseli(0, concentration))", 2),
    "Weibull": Family(
        "shape scale", "shape > 0, scale > 0", "0", "oo", "shape/scale*(x/scale)^(shape - 1)*exp(-(x/scale)^shape)", 0),
}
# fmt: on
