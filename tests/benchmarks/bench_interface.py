"""Every public function and command: cold, warm, and at ten times the size.

Each runs in a fresh process. Times are multiples of starting Python and importing SymPy, measured in the same run.
`k` is the size, and `v` varies the input so that a warm call cannot be served from a cache.
Name functions or commands on the command line to time only those.
"""

import inspect
import random
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import symcons
from symcons.cli import COMMANDS

COIN = "'Bernoulli(p=theta)', 'Beta(1, 1)'"
BETA = "f'Beta({300 * k + v}, {700 * k})'"
GAMMAS = "f'Gamma({2 * k + v}*a, rate=b)', 'Gamma(c, rate=d)'"
ARGUMENTS = {
    "analyze": f"{COIN}, f'Bernoulli({{30 + v}}/100)', f'1/{{10 * k}}'",
    "bernstein_von_mises": f"sc.posterior({COIN}, n=1000 * k + v, total=300 * k)",
    "bernstein_von_mises_constant": f"{COIN}, at=f'1/{{3 * k + v}}'",
    "block_test": "50 * k + v, 0.2, 0.25",
    "check": "f'paper{k}.tex'",
    "chernoff": "f'Binomial({5 * k + v}, p)'",
    "contraction_rate": "f'eps^(-{k + v}/beta)*log(1/eps)', 'exp(-eps^(-1/beta))'",
    "countable_posterior": "'Binomial(n=k, p=1/2)', 'Poisson(20)', [8, 15, 11, 12 + v] * k",
    "cover_test": "'Bernoulli(0.3)', [f'Bernoulli({60 + v + i}/100)' for i in range(2 * k)], 0.1",
    "covering_bound": "'ball', dimension=3 * k + v",
    "credible_interval": BETA,
    "Density": "f'exp(-x^{2 * k + 2 * v})', 'x', 0, 'oo'",
    "density": BETA + ", 0.3",
    "dirichlet_posterior": "'Normal(0, sd=1)', 2, sample(100 * k), 0, 1",
    "distribution": "f'Mixture({[1 / (5 * k)] * 5 * k}, [' + ', '.join(['Beta(1, 2)'] * 5 * k) + '])'",
    "doob": "f'Binomial({k + v}, theta)', 'Beta(a, b)'",
    "expectation": "f'x^{2 * k + v}', 'Gamma(a, rate=b)'",
    "expected_value": "'log(x)', " + BETA,
    "freedman": "'Mass(2^(-j), j, 1, oo)', f'Mass(({2 * k + v + 1}/{2 * k + v + 2})^j, j, 1, oo)', '2^(-4^k)'",
    "from_latex": r"' + '.join([r'\frac{\log(1 + x^2)}{\sqrt{2 \pi}}'] * (5 * k + v))",
    "histogram_risk": "'Density(1/2 + x, x, 0, 1)', 1000 * k + v, 5 * k",
    "hoeffding": "0, k + v",
    "integral": "f'exp(-x^2)*cos({v + 1}*x)', 'x', 0, 'oo', digits=30 * k",
    "location_limits": "f'Uniform(-{k + v}, {k + v})', 'Cauchy(0, 1)'",
    "location_posterior": "sample(20 * k), 'Cauchy(0, 1)', 'Normal(0, sd=1)'",
    "Mass": "f'1/j^{2 * k + v}', 'j', 1, 'oo'",
    "mass": BETA + ", 0.4, 1",
    "Mixture": "[f'1/{5 * k}'] * 5 * k, ['Beta(1, 2)'] * 5 * k",
    "moment": BETA + ", 2",
    "null_set_posterior": "n=50 * k + v",
    "PointMass": "k + v",
    "posterior": "'Cauchy(theta, 1)', 'Normal(0, sd=10)', data=sample(100 * k)",
    "posterior_path": "'Normal(theta, sd=1)', 'Normal(0, sd=10)', sample(1000 * k), 0.1",
    "projection_test": "'Exponential(rate=theta)', 'Gamma(1, rate=1)', f'Gamma({k + v}/2, rate=1)', 4",
    "projections": "'Cauchy(theta, 1)', 'Normal(0, sd=10)', f'Cauchy({k + v}, 2)'",
    "prove": "'exp(x) >= 1 + ' + ' + '.join(f'x^{i}/factorial({i})' for i in range(1, 2 * k + v)), 'x >= 0'",
    "quantile": BETA + ", 0.99",
    "refute": "f'cosh(x) <= exp(x^2/(2 + 10^(-{2 * k + v})))'",
    "renyi": GAMMAS + ", '1/3'",
    "sequence_risk": "'i^(-3/2)', 1, 1000 * k + v",
    "series": "f'1/j^{2 + v}', 'j', 1, 'oo', digits=30 * k",
    "sieve_conditions": "'sqrt(n)*log(1 + 2/eps)', 'exp(-n/10)', f'1/{10 * k + v}'",
    "threshold": "f'x^2 >= {2 + v}', given='x > 0', digits=3 * k",
    "verify": "'theorem-2' if k == 1 else []",
    "weak_test": "[f'cos({i + v}*x)' for i in range(1, k + 1)], 'Normal(0, sd=1)', 0.1",
}
SHARED = {
    "kl kl_variance hellinger2": GAMMAS,
    "entropy fisher mean variance cumulant_generating_function": "f'Gamma({2 * k + v}*a, rate=b)'",
    "exponential_family monotonicity": "f'Binomial({5 * k + v}, theta)'",
    "total_variation chernoff_information": "'Poisson(1)', f'Poisson({2 * k + v})'",
    "bennett bernstein": "k + v, 1",
    "tail_bounds exact_tail": "'Bernoulli(0.3)', 100 * k + v, 0.1",
    "normal_approximation": ARGUMENTS["bernstein_von_mises"],
}
ARGUMENTS |= {name: arguments for names, arguments in SHARED.items() for name in names.split()}
COIN_OPTIONS = "--model Bernoulli(p=theta) --prior Beta(1,1)"
LINES = {
    "analyze": COIN_OPTIONS + " --truth Bernoulli(0.3) --eps 0.1/{k}",
    "bvm": COIN_OPTIONS + " --n 1000*{k} --total 300*{k}",
    "check": "paper{k}.tex",
    "derive": "kl Gamma(2*{k}*a,rate=b) Gamma(c,rate=d)",
    "location": "--data sample{k}.txt --base Cauchy(0,1) --prior Normal(0,sd=1)",
    "mass": "Beta(300*{k},700*{k}) 0.4 1",
    "posterior": COIN_OPTIONS + " --n 1000*{k} --total 300*{k}",
    "prove": "cosh({k}*x)<=exp(({k}*x)^2/2)",
    "rate": "--entropy eps^(-{k}/beta) --prior-mass exp(-eps^(-1/beta))",
    "sieve": "--entropy sqrt(n)*log(1+2/eps) --remainder exp(-n/10) --eps 0.1/{k}",
    "threshold": "x^2>=2 --given x>0 --digits {k}",
    "verify": "theorem-2",
}
SCRIPT = """
import random, time, symcons as sc
sample = lambda n: [round(random.gauss(0, 1), 6) for _ in range(n)]
random.seed(1)
for k, v in ((1, 0), (1, 1), (10, 0)):
    start = time.perf_counter()
    repr(sc.{name}({arguments}))
    print(time.perf_counter() - start)
"""


def run(*arguments):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=folder)
    if done.returncode:
        print("FAILED:", done.stderr[-200:])
    return time.perf_counter() - start, done.stdout


def report(name, *seconds):
    print(f"{name:32}", *(f"{s / unit:8.3f}" for s in seconds), flush=True)


def chosen(names):
    return [name for name in sorted(names) if name in sys.argv or len(sys.argv) == 1]


with tempfile.TemporaryDirectory() as folder:
    for k in (1, 10):
        steps = (rf"\[ (x + {i})^2 = x^2 + {2 * i} x + {i * i} \ge {4 * i} x \]" for i in range(1, 10 * k))
        Path(folder, f"paper{k}.tex").write_text("% symcons: assume x > 0\n" + "\n".join(steps))
        Path(folder, f"sample{k}.txt").write_text("\n".join(f"{random.gauss(0, 1):.6f}" for _ in range(20 * k)))
    unit = min(run("-c", "import sympy")[0] for _ in range(3))
    print(f"The unit is {unit:.3f} s.\n{'':32}     cold     warm      10x")
    report("import symcons", min(run("-c", "import symcons")[0] for _ in range(3)))
    report("symcons --help", min(run("-m", "symcons", "--help")[0] for _ in range(3)))
    for name in chosen(name for name in symcons.__all__ if inspect.isfunction(getattr(symcons, name))):
        report(name, *map(float, run("-c", SCRIPT.format(name=name, arguments=ARGUMENTS[name]))[1].split()))
    for name in chosen(COMMANDS):
        lines = (shlex.split(LINES[name].format(k=k)) for k in (1, 1, 10))
        report(f"symcons {name}", *(run("-m", "symcons", name, *line)[0] for line in lines))
