import json

import pytest

import proofs_check
import symcons as sc

POSITIVE = "Gamma(shape=2, rate=1)"
CASES = [
    ("Poisson(rate=lambda)", POSITIVE, "Poisson(rate=3)", 0.5),
    ("Exponential(rate=W)", "Mixture([1/2, 1/2], [Uniform(0.1, 1), PointMass(2)])", "Gamma(shape=2, rate=1)", 0.1),
    ("Normal(mean=n^2, sd=1)", "Normal(0, sd=3)", "Normal(2, sd=1)", 0.2),
    ("LogNormal(mu=m, sigma=1)", "Normal(0, sd=3)", "Exponential(rate=1)", 0.5),
    ("Uniform(0, x)", POSITIVE, "Uniform(0, 1)", 0.1),
    ("Weibull(shape=k_1, scale=1)", POSITIVE, "Weibull(shape=2, scale=1)", 0.5),
    ("Normal(mean=mu, sd=sigma)", f"mu ~ Normal(0, sd=sigma); sigma ~ {POSITIVE}", "Normal(-1, sd=2)", "mu=0.5"),
    ("Categorical([a, b, 1 - a - b])", "Dirichlet([1, 1, 1])", "Categorical([0.2, 0.3, 0.5])", 0.1),
]


@pytest.fixture(scope="module")
def analyses():
    return [sc.analyze(*case) for case in CASES]


def test_reports_lead_with_the_answer_and_hold_the_rate(analyses):
    for analysis in analyses:
        text, data = str(analysis), json.loads(json.dumps(analysis.to_json()))
        assert text.startswith(("Consistent.", "Concentrates elsewhere.", "Not identified."))
        assert analysis.rate.math(6).text in text.split("\n\n")[0] and str(analysis.proposition) in text
        assert float(data["rate"]["lower"]) <= float(analysis.rate) <= float(data["rate"]["upper"])


def test_reports_compile(analyses, pdflatex):
    opening, _, _ = analyses[0].latex(standalone=True).partition(r"\begin{document}")
    pdflatex("\n\n".join([opening + r"\begin{document}", *(a.latex() for a in analyses), r"\end{document}"]))


def test_every_argument_holds_and_has_certificates(analyses):
    for analysis in analyses:
        assert analysis.derivation.holds and analysis.certificates()
        for certificate in analysis.certificates().values():
            proofs_check.check(certificate)
