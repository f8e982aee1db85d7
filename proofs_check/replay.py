"""Certificates: reading the statement, and replaying the proof or the counterexample."""

import types
import typing
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from proofs_check.budget import InvalidCertificate, insist, metered, spend
from proofs_check.points import Unsure, is_real, truth
from proofs_check.regions import MAX_FACTS, Goal, region
from proofs_check.rules import RULES, End, Name, Op, state
from proofs_check.scopes import Scope
from proofs_check.signs import SIGNS
from proofs_check.syntax import ReadError, read_hypotheses, read_relations, read_term
from proofs_check.terms import Relation, Term, Var, variables

FORMAT = 1
MAX_WORK = 1_500_000
MAX_PROOF_DEPTH = 100
MAX_ITEMS = 2_000


@dataclass(frozen=True)
class Step:
    """A goal, with the rule and the premises that establish it."""

    goal: Goal
    rule: str
    arguments: dict[str, Any]
    premises: list["Step"]


@dataclass(frozen=True)
class Replay:
    """The steps that prove a claim's side conditions and then its links, and the lemmas that they cite."""

    steps: list[Step]
    lemmas: list[str]


def check(certificate: object, poll: Callable[[], None] | None = None) -> Replay:
    """Raise `InvalidCertificate` unless the certificate establishes its verdict on its statement.

    `poll` is called often, and may raise to stop the replay.
    """
    try:
        with metered(MAX_WORK, poll):
            return _check(certificate)
    except ReadError as error:
        raise InvalidCertificate(str(error)) from None
    except Unsure:
        raise InvalidCertificate("a value cannot be decided at the highest precision") from None
    except RecursionError:
        raise InvalidCertificate("an expression is nested too deeply") from None


def _check(certificate: Any) -> Replay:
    insist(isinstance(certificate, dict), "a certificate is a JSON object")
    for key in ("format", "claim", "given", "integers", "verdict", "proof"):
        insist(key in certificate, f"{key!r} is missing")
    insist(_decode(certificate["format"], int) == FORMAT, f"only format {FORMAT} is known")
    claim = read_relations(_decode(certificate["claim"], str))
    given = [link for text in _decode(certificate["given"], list[str]) for link in read_hypotheses(text)]
    insist(len(given) + len(claim) <= MAX_FACTS, f"a statement has at most {MAX_FACTS} relations")
    integers = _decode(certificate["integers"], list[Name])
    names = variables(*(side for link in (*claim, *given) for side in (link.left, link.right)))
    proof = certificate["proof"]
    insist(isinstance(proof, dict), "the proof is not an object")
    if certificate["verdict"] == "refuted":
        _refute(claim, given, integers, names, proof.get("witness"))
        return Replay([], [])
    insist(certificate["verdict"] == "proved", "the verdict is neither 'proved' nor 'refuted'")
    if proof.get("rule") == "evaluate":
        insist(not variables(*(side for link in claim for side in (link.left, link.right))), "the claim has variables")
        insist(all(truth(link, {}) for link in claim), "the claim is false")
        return Replay([], [])
    insist(proof.get("rule") == "state", "a proof starts with the rule 'state' or 'evaluate'")
    scope = Scope(region(integers))
    state(scope, claim, given)
    return Replay(_premises(scope, proof, 0), sorted(scope.lemmas))


def _refute(claim: list[Relation], given: list[Relation], integers: list[str], names: set[str], witness: Any) -> None:
    insist(isinstance(witness, dict) and witness.keys() == names, "the witness must give a value to each variable")
    at = {name: _decode(text, Term) for name, text in witness.items()}
    for name, value in at.items():
        insist(not variables(value) and is_real(value, name in integers), f"{name} has no value of its kind")
    insist(all(truth(link, at) for link in given), "the witness breaks a hypothesis")
    for link in claim:
        try:
            if not truth(link, at):
                return
        except Unsure:
            continue
    raise InvalidCertificate("the claim is not shown to fail at the witness")


def _premises(scope: Scope, node: dict[str, Any], depth: int) -> list[Step]:
    proofs = _decode(node.get("premises", []), list[dict])
    insist(
        len(proofs) == len(scope.premises), f"{node['rule']} has {len(scope.premises)} premise(s), not {len(proofs)}"
    )
    return [_step(goal, proof, scope.lemmas, depth + 1) for goal, proof in zip(scope.premises, proofs)]


def _step(goal: Goal, node: dict[str, Any], lemmas: set[str], depth: int) -> Step:
    insist(depth <= MAX_PROOF_DEPTH, "the proof is nested too deeply")
    arguments, scope = arguments_of(node), Scope(goal.region, lemmas=lemmas)
    RULES[node["rule"]](goal, scope, **arguments)
    return Step(goal, node["rule"], arguments, _premises(scope, node, depth))


def arguments_of(node: dict[str, Any]) -> dict[str, Any]:
    """What a node of a proof passes to its rule."""
    name = _decode(node.get("rule"), str)
    insist(name in RULES, f"there is no rule {name[:40]!r}")
    return {key: _decode(node.get(key), kind) for key, kind in _parameters(name).items()}


@cache
def _parameters(name: str) -> dict[str, Any]:
    hints = typing.get_type_hints(RULES[name])
    return {key: kind for key, kind in hints.items() if key not in ("goal", "scope", "return")}


def _decode(data: Any, kind: Any) -> Any:
    """JSON as a value of the type that a rule declares."""
    spend(10 + 2 * len(data) if isinstance(data, str) else 10)
    if typing.get_origin(kind) in (typing.Union, types.UnionType):
        return None if data is None else _decode(data, typing.get_args(kind)[0])
    if typing.get_origin(kind) is list:
        insist(isinstance(data, list) and len(data) <= MAX_ITEMS, f"expected a list of at most {MAX_ITEMS} items")
        return [_decode(item, typing.get_args(kind)[0]) for item in data]
    if kind is End:
        return End(_decode(_decode(data, dict).get("point"), Term | None), _decode(data.get("order"), int))
    if kind in (str, int, bool, dict):
        insist(type(data) is kind, f"expected {kind.__name__}, not {type(data).__name__}")
        insist(kind is not int or 0 <= data <= 10**6, "a count is out of range")
        return data
    text = _decode(data, str)
    if kind is Op:
        insist(text in SIGNS, f"{text[:20]!r} is not a relation")
        return text
    if kind is Relation:
        links = read_relations(text)
        insist(len(links) == 1, "expected one relation, not a chain")
        return links[0]
    term = read_term(text)
    if kind is Name:
        insist(isinstance(term, Var), f"{text[:20]!r} is not a variable")
        return typing.cast(Var, term).name
    return term
