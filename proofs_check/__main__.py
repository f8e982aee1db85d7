"""`python -m proofs_check FILE...` replays certificates. Exit status: 0 all valid, 1 invalid, 2 unreadable."""

import argparse
import json
import sys
from pathlib import Path

from proofs_check.budget import InvalidCertificate, insist
from proofs_check.replay import check

MAX_FILE_BYTES = 10_000_000


def report(path: Path) -> tuple[int, str]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        insist(len(data) <= MAX_FILE_BYTES, f"the file is larger than {MAX_FILE_BYTES} bytes")
        certificate = json.loads(data)
        lemmas = check(certificate).lemmas
    except OSError as error:
        return 2, f"cannot be read: {error.strerror}"
    except InvalidCertificate as error:
        return 1, f"invalid: {error}"
    except (ValueError, RecursionError) as error:
        return 2, f"is not JSON: {error}"
    conditions = [*certificate["given"], *(f"{name} an integer" for name in certificate["integers"])]
    given = f" given {', '.join(conditions)}" * bool(conditions)
    return 0, f"valid: {certificate['verdict']} {certificate['claim']}{given}" + "".join(f"; cites {l}" for l in lemmas)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m proofs_check", description="Replay certificates.")
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    worst = 0
    for path in parser.parse_args().files:
        status, message = report(path)
        line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in f"{path}: {message}")
        print(line, file=sys.stderr if status == 2 else sys.stdout)
        worst = max(worst, status)
    return worst


if __name__ == "__main__":
    sys.exit(main())
