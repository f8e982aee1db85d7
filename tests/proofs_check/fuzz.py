"""Coverage-guided fuzzing of the text reader and of replay. It needs `pip install atheris`.

    python tests/proofs_check/fuzz.py text -max_total_time=120
    python tests/proofs_check/fuzz.py replay -max_total_time=120

Anything but a value, `ReadError` or `InvalidCertificate` is a find. Add finds to the tests in test_replay.py.
"""

import json
import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["proofs_check"]):
    from proofs_check.budget import InvalidCertificate
    from proofs_check.functions import FUNCTIONS
    from proofs_check.replay import check
    from proofs_check.rules import RULES
    from proofs_check.syntax import RELATIONS, ReadError, read_hypotheses, read_relations

STORED = (Path(__file__).parent / "format_1.jsonl").read_text().splitlines()
LEAVES = ["x", "y", "n", "p", "0", "1", "2", "-1", "(1/2)", "pi", "E", "1e9999", "1e-30", "64", "9^9^9"]


def text(data):
    for read in (read_relations, read_hypotheses):
        with suppress(ReadError):
            read(data.decode(errors="replace"))


def term(source, depth=4):
    kind = source.ConsumeIntInRange(0, 3 if depth else 0)
    if kind == 0:
        return source.PickValueInList(LEAVES)
    if kind == 1:
        name = source.PickValueInList([name for name, function in FUNCTIONS.items() if function.arity])
        return f"{name}({', '.join(term(source, depth - 1) for _ in range(FUNCTIONS[name].arity))})"
    return f"({term(source, depth - 1)} {source.PickValueInList(list('+-*/^'))} {term(source, depth - 1)})"


def slots(data):
    for key, child in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield data, key
        yield from slots(child)


def replay(data):
    """Bytes choose a stored certificate, and edits that keep it well formed enough to reach the rules."""
    source = atheris.FuzzedDataProvider(data)
    certificate = json.loads(source.PickValueInList(STORED))
    for _ in range(source.ConsumeIntInRange(1, 3)):
        holder, key = source.PickValueInList(list(slots(certificate)))
        old = holder[key]
        if isinstance(old, str) and old not in (*RELATIONS, *RULES):
            op = source.PickValueInList(list(RELATIONS))
            relation = any(sign in old for sign in "<>=")
            edited = old.replace(source.PickValueInList(["x", "n", "p", "1"]), term(source), 1)
            holder[key] = (
                edited if source.ConsumeBool() else f"{term(source)} {op} {term(source)}" if relation else term(source)
            )
        else:
            holder[key] = source.PickValueInList([*RELATIONS, *RULES, None, True, 0, 1, 2, 6, 10**6, [], {}])
    with suppress(InvalidCertificate):
        check(certificate)


if __name__ == "__main__":
    atheris.Setup([sys.argv[0], "-timeout=20", *sys.argv[2:]], {"text": text, "replay": replay}[sys.argv[1]])
    atheris.Fuzz()
