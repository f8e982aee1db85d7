"""A replayed proof, told as a person would tell it. Each step shows the very goal that the checker verified."""

from collections.abc import Callable, Sequence

from proofs_check.factoring import vanishes
from proofs_check.polynomials import Poly
from proofs_check.regions import Fact, Goal
from proofs_check.replay import Step
from proofs_check.signs import NONZERO, OPS, Signs, flipped
from proofs_check.terms import Relation, Term, Var, lift
from symcons.notation.typesetting import Math, math
from symcons.prover.writing import balanced, factored, tidied, written
from symcons.results.blocks import Block, Inline, Items, Paragraph

Words = list[Inline]
SIGN_WORDS = {
    ">": "positive",
    ">=": "nonnegative",
    "<": "negative",
    "<=": "nonpositive",
    "==": "zero",
    "!=": "not zero",
}


def listed(items: Sequence[Sequence[Inline]]) -> Words:
    """`a, b and c`."""
    words: Words = []
    for index, item in enumerate(items):
        words += [*([" and " if index == len(items) - 1 else ", "] if index else []), *item]
    return words


def chained(links: list[Relation]) -> list[Math]:
    """Links that follow on from one another, as one formula."""
    chains: list[Math] = []
    for before, link in zip([None, *links], links):
        whole, left = math(link), math(link.left)
        if before and before.right == link.left and before.op[0] == link.op[0]:
            start = chains.pop()
            whole = Math(start.text + whole.text[len(left.text) :], start.latex + whole.latex[len(left.latex) :])
        chains.append(whole)
    return chains


def argument(steps: list[Step], claim: list[Relation]) -> list[Block]:
    """The main argument, then numbered steps on which it rests, since deep nesting reads badly."""
    teller = _Teller()
    conditions, links = steps[: -len(claim)], steps[-len(claim) :]
    conditions = teller.new(conditions)
    blocks: list[Block] = []
    for step, link in zip(links, claim):
        words = ["it holds ", *_evidence(step.goal)] if step.rule == "evident" else teller.reason(step)
        opening = ["For ", math(link), ": ", *words] if len(claim) > 1 else [str(words[0]).capitalize(), *words[1:]]
        blocks.append(Paragraph(*opening, "."))
    if conditions:
        blocks.append(Paragraph("Both sides are defined, by ", *teller.by(*conditions), "."))
    items: list[list[Block]] = []
    while len(items) < len(teller.queue):
        step = teller.queue[len(items)]
        items.append([Paragraph(*_stated(step.goal, teller.told), ": ", *teller.reason(step), ".")])
    return blocks + [Items(items, numbered=True)] * bool(items)


def _relation(poly: Poly, signs: Signs) -> Math:
    is_long = len(poly.terms) > 2 and any(atom.head in ("log", "group") for atom in poly.atoms)
    return math(Relation(tidied(poly), OPS[signs], lift(0)) if is_long else balanced(poly, signs))


def _stated(goal: Goal, told: set[Poly]) -> Words:
    """With the facts on its variables, but for side conditions. Two bounds on one term make a chain."""
    facts: dict[Poly, list[Fact]] = {}
    for fact in goal.region.facts:
        if fact.poly.names & goal.poly.names and fact.poly.primitive[1] not in told:
            facts.setdefault(fact.poly.core[1], []).append(fact)
    conditions = [words for core, group in facts.items() for words in _bounds(core, group)]
    return [_relation(goal.poly, goal.signs), *([" for ", *listed(conditions)] if conditions else [])]


def _bounds(core: Poly, facts: list[Fact]) -> list[Words]:
    if len(facts) != 2 or not core.atom or any(fact.signs == NONZERO for fact in facts):
        return [[_relation(*fact)] for fact in facts]
    (low, below), (high, above) = ((written(core - f.poly * f.poly.core[0]), OPS[flipped(f.signs)]) for f in facts)
    return [[*chained([Relation(low, below, written(core)), Relation(written(core), above, high)])]]


def _evidence(goal: Goal) -> Words:
    if goal.region.bounds is None:
        return ["since no point is in this case"]
    if vanishes(goal.poly):
        return ["since both sides are the same after expansion"]
    if not goal.poly.names:
        return ["by evaluation"]
    if not goal.region.range(goal.poly).signs & ~goal.signs:
        return ["by the ranges of its terms"]
    if len(goal.poly.terms) == 1:
        return ["by the signs of its factors"]
    product = factored(goal.poly)
    return ["since the difference is ", math(product)] if product is not None else ["by the hypotheses"]


class _Teller:
    def __init__(self) -> None:
        self.queue: list[Step] = []
        self.told: set[Poly] = set()

    def support(self, step: Step) -> Words:
        """A premise: told in place if it is evident, and otherwise by the number of its own step."""
        if step.rule == "evident":
            if step.goal.poly.is_rational or vanishes(step.goal.poly):
                return ["an empty case" if step.goal.region.bounds is None else "direct calculation"]
            return [_relation(step.goal.poly, step.goal.signs), " (", *_evidence(step.goal), ")"]
        known = next((index for index, other in enumerate(self.queue) if other.goal == step.goal), None)
        self.queue += [step] * (known is None)
        return [f"step {len(self.queue) if known is None else known + 1}"]

    def new(self, conditions: list[Step]) -> list[Step]:
        """The side conditions that have not been told already, on a wider region."""
        fresh = {core: step for step in conditions if (core := step.goal.poly.primitive[1]) not in self.told}
        self.told.update(fresh)
        return list(fresh.values())

    def by(self, *steps: Step) -> Words:
        return listed([self.support(step) for step in steps])

    def reason(self, step: Step) -> Words:
        count, tell = _TELLERS[step.rule]
        count = len(step.arguments["ops"]) if step.rule == "cases" else min(count, len(step.premises))
        conditions, main = step.premises[: len(step.premises) - count], step.premises[len(step.premises) - count :]
        words = tell(self, step, *main)
        conditions = self.new(conditions)
        return words + ([". This needs ", *self.by(*conditions)] if conditions else [])

    def end(self, name: str, end: tuple[Term | None, int], side: str, value: Step) -> Words:
        point, order = end
        x = math(Var(name))
        if point is None:
            place: Words = [" as ", x, " falls without bound" if side[0] == ">" else " grows without bound"]
        else:
            place = (
                [" as ", x, " tends to ", math(point)] if order else [" at ", math(Relation(Var(name), "==", point))]
            )
        if vanishes(value.goal.poly):
            return ["both sides agree" + " in the limit" * bool(order), *place]
        return ["it holds" + " in the limit" * bool(order), *place, ", by ", *self.by(value)]

    def monotone(self, step: Step, value: Step, slope: Step) -> Words:
        name, end, side = (step.arguments[key] for key in ("name", "end", "side"))
        start = self.end(name, end, side, value)
        op = step.arguments["slope"]
        rate = self.rate(name, -slope.goal.poly if op[0] == "<" else slope.goal.poly, slope.rule == "evident")
        return [*start, *rate, f"is {SIGN_WORDS[op]}", *self.unless_evident(slope)]

    def rate(self, name: str, slope: Poly, is_evident: bool) -> Words:
        shown = factored(slope) if len(slope.terms) > 1 and is_evident else None
        return [", and the derivative of the difference in ", math(Var(name)), ", ", math(shown or tidied(slope)), ", "]

    def unless_evident(self, *steps: Step) -> Words:
        hard = [step for step in steps if step.rule != "evident"]
        return [", by ", *self.by(*hard)] if hard else []

    def concave(self, step: Step, low: Step, high: Step, bend: Step) -> Words:
        name, weight = step.arguments["name"], step.arguments["weight"]
        ends = [self.end(name, step.arguments[k], side, v) for k, side, v in (("low", ">", low), ("high", "<", high))]
        shape: Words = ["the difference is concave in ", math(Var(name))]
        if weight != lift(1):
            shape = ["the difference rises and then falls in ", math(Var(name)), ", since ", math(weight)]
            shape.append(" times its derivative decreases")
        return [*ends[0], "; ", *ends[1], "; and in between ", *shape, ", by ", *self.by(bend)]

    def induction(self, step: Step, value: Step, change: Step) -> Words:
        name, end, side = (step.arguments[key] for key in ("name", "end", "side"))
        trend = "stays the same" if step.arguments["step"] == "==" else "grows"
        way: Words = [f", and the difference {trend} as ", math(Var(name)), " steps by 1 away from there, by "]
        return [*self.end(name, end, side, value), *way, *self.by(change)]

    def cases(self, step: Step, *branches: Step) -> Words:
        if sentence := self._two_sided(step, branches):
            return sentence
        term, ops = step.arguments["term"], step.arguments["ops"]
        words: Words = ["by cases"]
        for index, (op, branch) in enumerate(zip(ops, branches)):
            outcome: Words = [" does not occur"] if branch.goal.region.bounds is None else [" by ", *self.by(branch)]
            words += ["; " if index else ": ", math(Relation(term, op, lift(0))), *outcome]
        return words

    def _two_sided(self, step: Step, branches: Sequence[Step]) -> Words:
        """The derivative rule on both sides of one anchor, in one sentence."""
        if len(branches) != 2 or any(b.rule != "monotone" for b in branches):
            return []
        first, second = (branch.arguments for branch in branches)
        if (first["name"], first["end"]) != (second["name"], second["end"]) or first["slope"][0] != ">":
            return []
        start = self.end(first["name"], first["end"], first["side"], branches[0].premises[-2])
        other = branches[1].premises[-2]
        slopes = [branch.premises[-1] for branch in branches] + [other] * (other.rule != "evident")
        slopes += self.new([condition for branch in branches for condition in branch.premises[:-2]])
        rate = self.rate(first["name"], slopes[0].goal.poly, slopes[0].rule == "evident")
        return [*start, *rate, "has the sign of ", math(step.arguments["term"]), *self.unless_evident(*slopes)]

    def scaled(self, rest: Step) -> Words:
        while _is_scaling(rest):
            rest = rest.premises[0]
        return ["up to a factor of known sign, this is ", *self.by(rest)]

    def factors(self, step: Step, *parts: Step) -> Words:
        if len(parts) == 1 and parts[0].rule != "evident":
            return self.scaled(parts[0])
        product = factored(step.goal.poly)
        opening: Words = ["the difference is ", math(product)] if product is not None else ["factor the difference"]
        return opening + ([", whose sign follows from ", *self.by(*parts)] if parts else [])

    def combination(self, step: Step, *parts: Step) -> Words:
        if _is_scaling(step):
            return self.scaled(parts[0])
        products = [_product([link.left for link in product]) for product in step.arguments["products"]]
        opening: Words = ["the difference is ", math(sum(products[1:], products[0]))]
        return opening + (
            [", whose sign follows from ", *self.by(*parts)] if parts else [", and each part has its sign"]
        )

    def increasing(self, step: Step, rest: Step) -> Words:
        function, power = step.arguments["function"], step.arguments["power"]
        action = {"log": "take logarithms of", "exp": "exponentiate"}.get(function, "square" if power == 2 else "")
        action = f"{action} both sides" if action else f"raise both sides to the power {power}"
        return [f"{action}, with ", math(step.arguments["left"]), " alone on one; then use ", *self.by(rest)]

    def assigned(self, step: Step, rest: Step) -> Words:
        equation = math(Relation(Var(step.arguments["name"]), "==", step.arguments["value"]))
        if step.rule == "define" and rest.rule == "eliminate" and len(rest.premises) == 1:
            return ["in terms of ", equation, ", this is ", *self.by(rest.premises[0])]
        return ["put " if step.rule == "define" else "substitute ", equation, "; then use ", *self.by(rest)]

    def have(self, step: Step, lemma: Step, rest: Step) -> Words:
        return ["first, ", math(step.arguments["fact"]), ", by ", *self.by(lemma), "; then use ", *self.by(rest)]

    def instance(self, step: Step, rest: Step) -> Words:
        values = zip(step.arguments["names"], step.arguments["values"])
        at = listed([[math(Relation(Var(name), "==", value))] for name, value in values])
        return ["apply ", math(step.arguments["claim"]), " at ", *at, "; then use ", *self.by(rest)]

    def contradiction(self, step: Step, opposite: Step) -> Words:
        fact = step.goal.region.facts[step.arguments["index"]]
        return ["this case is empty, since ", _relation(*fact), " contradicts ", *self.by(opposite)]


def _is_scaling(step: Step) -> bool:
    is_product = step.rule == "factors" or (step.rule == "combination" and len(step.arguments["products"]) == 1)
    return is_product and len(step.premises) == 1 and step.premises[0].rule != "evident"


def _product(factors: list[Term]) -> Term:
    return factors[0] * _product(factors[1:]) if len(factors) > 1 else factors[0]


EVERY = 10**6
# For each rule: how many of its last premises are more than side conditions, and how it is told.
_TELLERS: dict[str, tuple[int, Callable[..., Words]]] = {
    "have": (2, _Teller.have),
    "cases": (EVERY, _Teller.cases),
    "contradiction": (1, _Teller.contradiction),
    "factors": (EVERY, _Teller.factors),
    "combination": (EVERY, _Teller.combination),
    "increasing": (1, _Teller.increasing),
    "eliminate": (1, _Teller.assigned),
    "define": (1, _Teller.assigned),
    "instance": (1, _Teller.instance),
    "monotone": (2, _Teller.monotone),
    "concave": (3, _Teller.concave),
    "induction": (2, _Teller.induction),
    "angles": (1, lambda teller, _, rest: ["expand by the addition theorem; then use ", *teller.by(rest)]),
    "sturm": (0, lambda *_: ["the difference is a polynomial with no root inside this range, by Sturm's theorem"]),
    "subdivision": (0, lambda *_: ["Taylor's theorem in ball arithmetic shows it on each piece of a subdivision"]),
}
