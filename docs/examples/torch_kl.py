import torch
from torch.distributions import Binomial, Poisson, kl_divergence

import symcons as sc
from symcons.testing import assert_matches

torch.set_default_dtype(torch.float64)


def poisson_kl(rate):
    return kl_divergence(Poisson(rate), Poisson(2.0))


def binomial_kl(p):
    return kl_divergence(Binomial(12, p), Binomial(12, 0.5))


for function, formula in [
    (poisson_kl, sc.kl("Poisson(rate)", "Poisson(2)")),
    (binomial_kl, sc.kl("Binomial(12, p)", "Binomial(12, 1/2)")),
]:
    try:
        assert_matches(function, formula)
    except AssertionError as mismatch:
        print(mismatch)
