"""Does the posterior find the truth? Bayesian consistency with machine-checked mathematics."""

import importlib

# Each public name, under the module that defines it. A module is imported on first use: SymPy alone costs 300 ms.
_PUBLIC = {
    "errors": "SymconsError InputError Undecided TimeLimit",
    "results.base": "Result Status",
    "distributions.laws": "Distribution",
    "results.enclosure": "Enclosure Estimate",
    "results.formula": "Formula",
    "notation.latex_reading": "from_latex",
    "numerics.masses": "mass",
    "numerics.integrals": "integral series",
    "bayes.posterior": "posterior Posterior",
    "prover.search": "prove refute",
    "results.verdict": "Verdict",
    "numerics.summaries": "density expected_value moment",
    "numerics.quantiles": "quantile credible_interval",
    "documents.checking": "check",
    "documents.report": "Report Step",
    "calculus.divergences": "kl kl_variance hellinger2 renyi",
    "calculus.information": "entropy fisher",
    "calculus.expectations": "expectation mean variance cumulant_generating_function",
    "calculus.exponential_family": "exponential_family ExponentialFamily",
    "prover.derivation": "Derivation",
    "theory.catalogue": "verify",
    "bayes.analysis": "analyze projections",
    "bayes.base": "Analysis",
    "bayes.exponential_tests": "block_test",
    "bayes.data.path": "posterior_path",
    "calculus.monotonicity": "monotonicity Monotonicity",
    "calculus.concentration": "chernoff hoeffding bennett bernstein",
    "calculus.tail_bound": "TailBound",
    "calculus.checked": "distribution Density Mass Mixture PointMass",
    "calculus.total_variation": "total_variation",
    "calculus.chernoff_information": "chernoff_information",
    "prover.thresholds": "threshold",
    "results.threshold": "Threshold",
    "bayes.beyond.contraction": "contraction_rate",
    "bayes.beyond.bernstein_von_mises": "bernstein_von_mises normal_approximation bernstein_von_mises_constant",
    "bayes.beyond.doob": "doob null_set_posterior",
    "bayes.beyond.countable": "countable_posterior",
    "bayes.beyond.freedman": "freedman",
    "bayes.beyond.location": "location_posterior location_limits",
    "bayes.beyond.weak": "weak_test",
    "bayes.beyond.dirichlet": "dirichlet_posterior",
    "bayes.beyond.entropy": "covering_bound",
    "bayes.beyond.hellinger": "cover_test",
    "bayes.beyond.sieves": "sieve_conditions",
    "bayes.beyond.risks": "histogram_risk sequence_risk",
    "bayes.beyond.misspecified": "projection_test",
    "calculus.tails": "tail_bounds exact_tail",
}
_HOME = {name: module for module, names in _PUBLIC.items() for name in names.split()}
__all__ = list(_HOME)


def __getattr__(name: str) -> object:
    if name in ("testing", "plots"):
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOME[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "plots", "testing"]
