from . import plots as plots, testing as testing
from .bayes.analysis import analyze as analyze, projections as projections
from .bayes.base import Analysis as Analysis
from .bayes.beyond.bernstein_von_mises import (
    bernstein_von_mises as bernstein_von_mises,
    bernstein_von_mises_constant as bernstein_von_mises_constant,
    normal_approximation as normal_approximation,
)
from .bayes.beyond.contraction import contraction_rate as contraction_rate
from .bayes.beyond.countable import countable_posterior as countable_posterior
from .bayes.beyond.dirichlet import dirichlet_posterior as dirichlet_posterior
from .bayes.beyond.doob import doob as doob, null_set_posterior as null_set_posterior
from .bayes.beyond.entropy import covering_bound as covering_bound
from .bayes.beyond.freedman import freedman as freedman
from .bayes.beyond.hellinger import cover_test as cover_test
from .bayes.beyond.location import location_limits as location_limits, location_posterior as location_posterior
from .bayes.beyond.misspecified import projection_test as projection_test
from .bayes.beyond.risks import histogram_risk as histogram_risk, sequence_risk as sequence_risk
from .bayes.beyond.sieves import sieve_conditions as sieve_conditions
from .bayes.beyond.weak import weak_test as weak_test
from .bayes.data.path import posterior_path as posterior_path
from .bayes.exponential_tests import block_test as block_test
from .bayes.posterior import Posterior as Posterior, posterior as posterior
from .calculus.checked import (
    Density as Density,
    Mass as Mass,
    Mixture as Mixture,
    PointMass as PointMass,
    distribution as distribution,
)
from .calculus.chernoff_information import chernoff_information as chernoff_information
from .calculus.concentration import (
    bennett as bennett,
    bernstein as bernstein,
    chernoff as chernoff,
    hoeffding as hoeffding,
)
from .calculus.divergences import hellinger2 as hellinger2, kl as kl, kl_variance as kl_variance, renyi as renyi
from .calculus.expectations import (
    cumulant_generating_function as cumulant_generating_function,
    expectation as expectation,
    mean as mean,
    variance as variance,
)
from .calculus.exponential_family import (
    ExponentialFamily as ExponentialFamily,
    exponential_family as exponential_family,
)
from .calculus.information import entropy as entropy, fisher as fisher
from .calculus.monotonicity import Monotonicity as Monotonicity, monotonicity as monotonicity
from .calculus.tail_bound import TailBound as TailBound
from .calculus.tails import exact_tail as exact_tail, tail_bounds as tail_bounds
from .calculus.total_variation import total_variation as total_variation
from .distributions.laws import Distribution as Distribution
from .documents.checking import check as check
from .documents.report import Report as Report, Step as Step
from .errors import (
    InputError as InputError,
    SymconsError as SymconsError,
    TimeLimit as TimeLimit,
    Undecided as Undecided,
)
from .notation.latex_reading import from_latex as from_latex
from .numerics.integrals import integral as integral, series as series
from .numerics.masses import mass as mass
from .numerics.quantiles import credible_interval as credible_interval, quantile as quantile
from .numerics.summaries import density as density, expected_value as expected_value, moment as moment
from .prover.derivation import Derivation as Derivation
from .prover.search import prove as prove, refute as refute
from .prover.thresholds import threshold as threshold
from .results.base import Result as Result, Status as Status
from .results.enclosure import Enclosure as Enclosure, Estimate as Estimate
from .results.formula import Formula as Formula
from .results.threshold import Threshold as Threshold
from .results.verdict import Verdict as Verdict
from .theory.catalogue import verify as verify
