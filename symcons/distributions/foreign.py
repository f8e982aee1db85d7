"""`sympy.stats` variables and frozen `scipy.stats` laws. Each table entry translates one library's conventions."""

from collections.abc import Mapping
from typing import Any

from proofs_check.terms import Term, Var, lift, substitute
from symcons.distributions.building import build
from symcons.distributions.laws import Distribution, Scalar, Typed, fresh
from symcons.errors import InputError
from symcons.notation.reading import INFINITY, as_term, rational

# Our family and its parameters, in terms of theirs. After a semicolon come the shift and the stretch that remain.
SCIPY = {
    "bernoulli": "Bernoulli p=p; loc 1",
    "beta": "Beta a=a b=b; loc scale",
    "betaprime": "BetaPrime a=a b=b; loc scale",
    "binom": "Binomial n=n p=p; loc 1",
    "cauchy": "Cauchy loc=loc scale=scale; 0 1",
    "chi2": "ChiSquared df=df; loc scale",
    "erlang": "Gamma shape=a scale=scale; loc 1",
    "expon": "Exponential scale=scale; loc 1",
    "gamma": "Gamma shape=a scale=scale; loc 1",
    "geom": "Geometric p=p; loc+1 1",
    "gumbel_r": "Gumbel loc=loc scale=scale; 0 1",
    "halfcauchy": "HalfCauchy scale=scale; loc 1",
    "halfnorm": "HalfNormal sd=scale; loc 1",
    "invgamma": "InverseGamma shape=a scale=scale; loc 1",
    "invgauss": "InverseGaussian mean=mu*scale shape=scale; loc 1",
    "laplace": "Laplace loc=loc scale=scale; 0 1",
    "logistic": "Logistic loc=loc scale=scale; 0 1",
    "lognorm": "LogNormal mu=log(scale) sigma=s; loc 1",
    "lomax": "Lomax shape=c scale=scale; loc 1",
    "maxwell": "Maxwell scale=scale; loc 1",
    "nbinom": "NegativeBinomial r=n p=p; loc 1",
    "norm": "Normal mean=loc sd=scale; 0 1",
    "pareto": "Pareto shape=b scale=scale; loc 1",
    "poisson": "Poisson rate=mu; loc 1",
    "randint": "DiscreteUniform low=low+loc high=high+loc-1; 0 1",
    "rayleigh": "Rayleigh scale=scale; loc 1",
    "t": "StudentT df=df loc=loc scale=scale; 0 1",
    "uniform": "Uniform low=loc high=loc+scale; 0 1",
    "vonmises_line": "VonMises loc=0 concentration=kappa; loc scale",
    "weibull_min": "Weibull shape=c scale=scale; loc 1",
}
SYMPY = {
    "Beta": "Beta a=alpha b=beta; 0 1",
    "Cauchy": "Cauchy loc=x0 scale=gamma; 0 1",
    "ChiSquared": "ChiSquared df=k; 0 1",
    "Exponential": "Exponential rate=rate; 0 1",
    "Gamma": "Gamma shape=k scale=theta; 0 1",
    "GammaInverse": "InverseGamma shape=a scale=b; 0 1",
    "GaussianInverse": "InverseGaussian mean=mean shape=shape; 0 1",
    "Kumaraswamy": "Kumaraswamy a=a b=b; 0 1",
    "Laplace": "Laplace loc=mu scale=b; 0 1",
    "Logistic": "Logistic loc=mu scale=s; 0 1",
    "LogNormal": "LogNormal mu=mean sigma=std; 0 1",
    "Normal": "Normal mean=mean sd=std; 0 1",
    "Pareto": "Pareto shape=alpha scale=xm; 0 1",
    "Poisson": "Poisson rate=lamda; 0 1",
    "Rayleigh": "Rayleigh scale=sigma; 0 1",
    "StudentT": "StudentT df=nu loc=0 scale=1; 0 1",
    "Uniform": "Uniform low=left high=right; 0 1",
    "Weibull": "Weibull shape=beta scale=alpha; 0 1",
}
COUNTS_OF_SUCCESSES = {"Bernoulli": "Bernoulli p=p; 0 1", "Binomial": "Binomial n=n p=p; 0 1"}


def as_argument(value: Any) -> Any:
    """A number or formula as a term, and an array of them as nested lists."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return [as_argument(entry) for entry in value] if isinstance(value, list | tuple) else as_term(value)


def _translated(entry: str, theirs: Mapping[str, Any]) -> Distribution:
    values = {name: as_argument(value) for name, value in theirs.items()}
    if not all(isinstance(value, Term) for value in values.values()):
        raise InputError("a distribution's parameters must be single numbers, not arrays")

    def filled(text: str) -> Term:
        term = substitute(as_term(text), values)
        return term if text in values or (number := rational(term)) is None else lift(number)

    (family, *parameters), moves = (part.split() for part in entry.split(";"))
    law = build(family, [(name, filled(text)) for name, text in (pair.split("=") for pair in parameters)])
    assert isinstance(law, Scalar)
    return _moved(law, *map(filled, moves))


def _moved(law: Scalar, shift: Term, stretch: Term) -> Distribution:
    """The law of shift + stretch * X."""
    if (rational(shift), rational(stretch)) == (0, 1):
        return law
    if (rational(stretch) or 0) <= 0:
        raise InputError("the scale of a distribution must be a positive number")
    x = Var(law.variable)
    density = law.density_at(x - shift) if rational(stretch) == 1 else law.density_at((x - shift) / stretch) / stretch
    low, high = (end if end in (INFINITY, -INFINITY) else shift + stretch * end for end in (law.low, law.high))
    build("Mass" if law.discrete else "Density", [("", part) for part in (density, x, low, high)])  # checks the ends
    return Typed(density, law.variable, low, high, law.discrete, law.normalised)


def from_scipy(frozen: Any) -> Distribution:
    match type(frozen).__name__:
        case "dirichlet_frozen":
            return build("Dirichlet", [("", as_argument(frozen.alpha))])
        case "multivariate_normal_frozen":
            return build("MultivariateNormal", [("", as_argument(frozen.mean)), ("", as_argument(frozen.cov))])
    if not hasattr(frozen, "dist"):
        raise InputError("expected a frozen scipy.stats distribution, such as scipy.stats.norm(0, 1)")
    if frozen.dist.name not in SCIPY:
        raise InputError(f"scipy.stats.{frozen.dist.name} is not built in; type its density as a Density or a Mass")
    names = [*(frozen.dist.shapes or "").replace(",", " ").split(), "loc", "scale"]
    return _translated(SCIPY[frozen.dist.name], {"loc": 0, "scale": 1} | dict(zip(names, frozen.args)) | frozen.kwds)


def from_sympy_stats(variable: Any) -> Distribution:
    """A variable with no entry in the tables becomes its density, as SymPy states it."""
    law = getattr(getattr(variable, "pspace", None), "distribution", None)
    if law is None:
        raise InputError(f"expected a single sympy.stats variable, not {str(variable)[:60]}")
    name = type(law).__name__.removesuffix("Distribution")
    theirs = dict(zip(getattr(law, "_argnames", ()), law.args))
    if name in SYMPY:
        return _translated(SYMPY[name], theirs)
    if name in COUNTS_OF_SUCCESSES and (theirs["succ"], theirs["fail"]) == (1, 0):
        return _translated(COUNTS_OF_SUCCESSES[name], theirs)
    if name == "MultivariateNormal":
        return build(name, [("", as_argument(list(law.mu))), ("", as_argument(law.sigma))])
    if name == "MultivariateBeta":
        return build("Dirichlet", [("", as_argument(list(law.alpha)))])
    if variable.pspace.is_Finite:
        table = variable.pspace.compute_density(variable)
        if not isinstance(table, dict):
            raise InputError(f"the values of the sympy.stats variable {variable} cannot be listed")
        points = [build("PointMass", [("", as_term(point))]) for point in table]
        return build("Mixture", [("", as_argument(list(table.values()))), ("", points)])
    return _by_density(variable, law)


def _by_density(variable: Any, law: Any) -> Distribution:
    import sympy

    if not (variable.pspace.is_Continuous or variable.pspace.is_Discrete):
        raise InputError(f"{type(law).__name__} of sympy.stats is not supported")
    integers = (sympy.S.Naturals, sympy.S.Naturals0, sympy.S.Integers)
    if not (law.set.is_Interval or law.set in integers or getattr(law.set, "step", None) == 1):
        raise InputError(f"the support of a sympy.stats variable must be one range without gaps, not {law.set}")
    x = sympy.Symbol(fresh("x", {symbol.name for symbol in law.free_symbols}))
    density = law.pdf(x)
    if density.is_Piecewise and len(density.args) == 2 and density.args[1].expr == 0:
        density = density.args[0].expr  # the condition repeats the support
    parts = (density, x, law.set.inf, law.set.sup)
    return build("Mass" if variable.pspace.is_Discrete else "Density", [("", as_term(part)) for part in parts])
