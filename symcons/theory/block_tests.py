"""Any uniformly consistent test can be made exponentially consistent."""

from symcons.prover.derivation import Derivation


def derivation() -> Derivation:
    d = Derivation(
        "block-tests",
        "Exponential tests from one good test",
        "Run a fixed test on each block of `m` observations, and reject when the mean result exceeds a level `tau`. "
        "Both errors are then at most `C*exp(-c*n)`, as Theorem 2 asks.",
        integers=["m", "n"],
    )
    d.let("r0", "the fixed test's chance to reject under the truth")
    d.let("r1", "its chance to reject under an alternative")
    d.let("error", "either error of the test on blocks", latex="e_n")
    d.assume("n >= m >= 1", "a >= 0", "b >= 0")
    d.assume("r0 <= a", "1 - r1 <= b", "a + b < 1", why="Uniformly consistent tests supply such an `m`.")
    d.define("tau", "(a + 1 - b)/2", why="The level lies halfway.")
    d.define("k", "floor(n/m)", why="The number of whole blocks.")
    below = d.claim("tau - r0 >= (1 - a - b)/2 > 0", why="To err, the mean over blocks must stray this far.")
    above = d.claim("r1 - tau >= (1 - a - b)/2", why="Likewise under an alternative.")
    hoeffding = d.cite(
        "Hoeffding's inequality",
        "error <= exp(-2*k*((1 - a - b)/2)^2)",
        conditions=["the blocks are disjoint, hence independent", "each result lies from 0 to 1"],
        uses=[below, above],
    )
    d.define("g", "(1 - a - b)^2/2")
    per_block = d.claim("error <= exp(-g*k)", why="Each block gains this exponent.", uses=hoeffding)
    rate = d.claim("g/m > 0", why="This is the exponent for each observation.")
    blocks = d.claim("exp(-g*k) <= exp(g)*exp(-g/m*n)", why="Less than one block is left over.")
    d.claim("error <= exp(g)*exp(-g/m*n)", why="So `C = exp(g)` and `c = g/m` will do.", uses=[per_block, rate, blocks])
    return d
