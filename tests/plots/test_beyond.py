import numpy as np
import pytest
from scipy.integrate import trapezoid

import symcons as sc
from symcons.plots import beyond


def curves(figure):
    return [line.get_data() for line in figure.axes[0].lines]


def test_the_shaded_area_is_twice_the_distance():
    approximation = sc.normal_approximation(sc.posterior("Bernoulli(p=t)", "Beta(1, 1)", n=20, total=3))
    (x, posterior), (_, normal) = curves(beyond.normal_figure(approximation))
    assert trapezoid(abs(np.subtract(posterior, normal)), x) / 2 == pytest.approx(float(approximation.distance), 0.02)


def test_the_location_figure_holds_all_the_mass():
    posterior = sc.location_posterior([-2, 1.9, 2.2], "Cauchy(0, 1)", "Normal(0, sd=1)", symmetrised=True)
    figure = beyond.location_figure(posterior)
    bars = sum(bar.get_height() * bar.get_width() for bar in figure.axes[0].patches)
    assert bars + trapezoid(*curves(figure)[0][::-1]) == pytest.approx(1, 0.01)


def test_the_null_set_posteriors_move_right():
    means = [trapezoid(np.multiply(x, y), x) for x, y in curves(beyond.null_set_figure((1, 10)))[:2]]
    assert means == pytest.approx([14 / 9, 11 / 6], 0.03)


def test_the_freedman_bound_falls():
    ((_, exponents),) = curves(
        beyond.freedman_figure(sc.freedman("Geometric(0.5)", "Geometric(0.25)", "2^(-4^(k + 1))"), (20, 100))
    )
    assert 10 ** np.array(exponents) == pytest.approx([0.00317, 1.588e-6], 0.01)


def test_risks_are_drawn_beside_the_squared_rate():
    rate = sc.contraction_rate("eps^(-1/b)", "exp(-eps^(-1/b))")
    (_, risks), (_, squares) = curves(beyond.risk_figure(rate, {1000: sc.sequence_risk("i^(-3/2)", 1, 1000)}, b=1))
    assert (*risks, *squares) == pytest.approx((0.023184, 0.01), 1e-4)
