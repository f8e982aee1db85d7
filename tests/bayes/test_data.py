from fractions import Fraction

import numpy as np
import pytest
from scipy import integrate, stats

import symcons as sc
from symcons.bayes.data.table import read_column


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "data.csv"

    return save


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("1.5\n-2\n1234.25\n", None),
        ("\ufeffHeight\r\n1.5\r\n\r\n-2\r\n1234.25", None),
        ("# measured in May\nTrial 3\n\nx\n+1.50\n\N{MINUS SIGN}2\n1.23425e3\n", None),
        ("name,x\na,1.5\nb,-2\n,\nc,1234.25\n", None),
        ('Report,,\nid,Body Height,w\n1,1.5,3\n2,-2,3\n3,"1,234.25",3\n', "body_height"),
        ("id;x\n1;1,5\n2;-2\n3;1.234,25\n", "x"),
        ("x\n1,5\n-2\n1234,25\n", None),
        ("id\tx\n1\t1.5\nid\tx\n2\t-2\n3\t1 234.25\n", "X"),
        ("1  1.5\n2  -2\n3  1234.25\n", "2"),
        (b"Gr\xf6\xdfe\n1.5\n-2\n1234.25\n", None),
    ],
)
def test_files_as_people_save_them(saved, text, column):
    assert list(map(Fraction, read_column(saved(text), column).values)) == [1.5, -2, 1234.25]


@pytest.mark.parametrize("text", ["y\n1\n0\n0\n", "Cured\nYes\nNO\nno\n", "TRUE\nFALSE\nfalse\n", "y\nn\nn\n"])
def test_yes_and_no(saved, text):
    assert read_column(saved(text)).values == ["1", "0", "0"]


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("", None, "no observations"),
        ("x\n", "x", "no observations"),
        ("a,b\n1,2\n3,4\n", None, "choose one of a, b with --column"),
        ("a,b\n1,2\n", "c", "no column 'c'"),
        ("a,a\n1,2\n", "a", "several columns called"),
        ("1,5\n2,5\n", None, "decimal commas"),
        ("x\n1\n\n2\nabc\n", None, "row 5: 'abc' is not a number"),
        ("id,x\n1,\n2,3\n", "x", "row 2: '' is missing"),
        ("x\nNA\n1\n2\n", None, "row 2: 'NA'"),
        ("day,x\nMon,\nTue,1\nWed,2\n", None, "row 2"),
        ("day,x\nMon,1\nTue,2\nTotal,3\n", None, "row 4 is a summary"),
        ("id,x\n1,2,5\n2,3\n", "x", "row 2 has more cells"),
        ("id;x\n1;1,200\n2;3\n", "x", "row 2: '1,200' may hold"),
        ("id;x\n1;1.200\n2;3\n3;4\n", "x", "row 2: '1.200' may hold"),
        ("1\n1e999999\n", None, "row 2"),
        ("1\n2\n".encode("utf-16"), None, "UTF-8"),
    ],
)
def test_faulty_and_ambiguous_files(saved, text, column, cause):
    with pytest.raises(sc.InputError, match=cause):
        read_column(saved(text), column)


@pytest.mark.parametrize(
    ("model", "text", "cause"),
    [
        ("Bernoulli(p=t)", "x\n1\n2\n", "row 3: '2' is outside the support"),
        ("Poisson(rate=t)", "1\n\n2.5\n", "row 3: '2.5' is outside the support"),
        ("Exponential(rate=t)", "1\n-1e-400\n", "row 2"),
        ("Gamma(shape=t, rate=1)", "1\n0\n", "row 2"),
        ("Uniform(0, t)", "0.5\n1.5\n", "row 2"),
        ("Poisson(rate=t)", "yes\nno\n", "suit a Bernoulli model"),
    ],
)
def test_a_value_that_the_model_cannot_give(saved, model, text, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.posterior_path(model, "Beta(2, 2)", saved(text), 0.1)


def test_a_conjugate_posterior_around_its_estimate():
    data = [True] * 12 + [False] * 28
    path = sc.posterior_path("Bernoulli(p=t)", "Beta(1, 1)", data, 0.1)
    posterior, estimate = stats.beta(13, 29), float(path.to_json()["estimate"])
    assert path.to_json()["posterior"] == "Beta(a=13, b=29)" and estimate == pytest.approx(posterior.median(), abs=1e-6)
    assert float(path.masses[40]) == pytest.approx(
        posterior.cdf(estimate - 0.1) + posterior.sf(estimate + 0.1), rel=1e-4
    )
    assert float(path.masses[10]) == pytest.approx(
        1 - np.diff(stats.beta(11, 1).cdf([estimate - 0.1, estimate + 0.1]))[0]
    )


@pytest.mark.parametrize(
    ("model", "law"),
    [
        ("Gamma(shape={}, rate=1)", stats.gamma),
        ("Normal(mean=1, sd={})", lambda t: stats.norm(1, t)),
        ("Uniform(0, {})", lambda t: stats.uniform(0, t)),
        ("Logistic({}, 1)", stats.logistic),
    ],
)
def test_masses_along_data_agree_with_quadrature(model, law):
    data = law(2).rvs(30, random_state=0).round(4)
    path = sc.analyze(model.format("t"), "Exponential(rate=1)", model.format(2), 0.25).along(data)

    def weight(low, high):
        return integrate.quad(lambda t: np.exp(law(t).logpdf(data).sum() - t + 40), low, high, points=[data.max()])[0]

    outside = weight(0.1, 1.75) + weight(2.25, 12)
    assert float(path.masses[30]) == pytest.approx(outside / (outside + weight(1.75, 2.25)), rel=1e-3)


def test_simulated_samples_are_seeded_and_follow_the_truth():
    analysis = sc.analyze("Normal(t, sd=1)", "Normal(0, sd=1)", "Gamma(shape=2, rate=1)", 0.5)
    first, again, other = (analysis.along(300, seed=seed).column.values for seed in (1, 1, 2))
    assert first == again != other
    assert stats.kstest(np.array(first, float), stats.gamma(2).cdf).pvalue > 0.01
