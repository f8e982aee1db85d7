"""`check`: read manuscripts, and decide their steps on several cores."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from symcons.documents.claims import Claim, Finding
from symcons.documents.context import Link
from symcons.documents.manuscript import links
from symcons.documents.report import Report, Step
from symcons.documents.scanning import Scanner
from symcons.documents.sources import SUFFIXES, Source, place_of
from symcons.errors import InputError, TimeLimit, Undecided
from symcons.notation.typesetting import math
from symcons.results.base import Status
from symcons.results.limits import require_time_limit, run_limited

MOST_WORKERS = 4
CLAIMS_PER_WORKER = 20  # a worker takes about as long to start as to decide this many
GRACE_SECONDS = 2
PathLike = str | os.PathLike[str]


def check(
    paths: PathLike | Iterable[PathLike], timeout: float = 10, progress: Callable[[int, int], None] | None = None
) -> Report:
    """Check every displayed relation in LaTeX or Markdown files, or in folders of them. TeX is not run.

    `timeout` is the most seconds to spend on one step. `progress` is called with the steps done and the steps in all.
    """
    timeout = require_time_limit(timeout).seconds
    found: list[Link] = []
    files: dict[Path, str] = {}
    for path in _documents(paths):
        if path.resolve() not in files:
            scanner = Scanner(path)
            found += links(scanner.events())
            files |= {file.resolve(): str(file) for file in scanner.files}
    claims = [dataclasses.replace(c, timeout=timeout) for link in found if isinstance(c := link.outcome, Claim)]
    findings = iter(_decided(claims, progress or (lambda done, total: None)))
    steps = [_step(link, link.outcome if isinstance(link.outcome, Finding) else next(findings)) for link in found]
    return Report(steps, list(files.values()))


def _documents(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    """Whole documents come first, so that a file which one includes is read with its macros, and only once."""
    listed = [paths] if isinstance(paths, str | os.PathLike) or not isinstance(paths, Iterable) else list(paths)
    if not all(isinstance(path, str | os.PathLike) for path in listed):
        raise InputError("expected the path of a file or a folder, or a list of them")
    files = [file for path in listed for file in _files(Path(path))]
    return sorted(files, key=lambda file: r"\documentclass" not in Source(file).text) if len(files) > 1 else files


def _files(path: Path) -> Iterator[Path]:
    if not os.path.isdir(path):
        yield path
        return
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in SUFFIXES and file.is_file()
        if not any(part.startswith(".") or part == "node_modules" for part in file.relative_to(path).parts)
    ]
    if not found:
        raise InputError(f"{path} holds no LaTeX or Markdown file")
    yield from found


def _decided(claims: list[Claim], progress: Callable[[int, int], None]) -> list[Finding]:
    """Each thread waits on a worker process of its own."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_WORKERS, 1 + len(claims) // CLAIMS_PER_WORKER))
    findings: list[Finding] = []
    try:
        for finding in pool.map(_limited, claims):
            findings.append(finding)
            progress(len(findings), len(claims))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return findings


def _limited(claim: Claim) -> Finding:
    try:
        return run_limited(claim.timeout + GRACE_SECONDS, _decide, claim)
    except TimeLimit:
        return Finding(Status.UNKNOWN, f"no answer within {claim.timeout:g} s")
    except Undecided as error:
        return Finding(Status.UNKNOWN, str(error))
    except Exception as error:  # one step's failure must not cost the report on all the others
        return Finding(Status.UNKNOWN, f"the attempt failed with {type(error).__name__}: {str(error)[:100]}")


def _decide(claim: Claim) -> Finding:
    """Only the workers import the prover."""
    from symcons.documents.deciding import decide

    return decide(claim)


def _step(link: Link, finding: Finding) -> Step:
    source, place = link.token.source, place_of(link.token)
    directive = "<!-- symcons: {} -->" if source.is_markdown else "% symcons: {}"
    details = vars(dataclasses.replace(finding, suggestion=finding.suggestion and directive.format(finding.suggestion)))
    return Step(*place, source.line(place.line), math(link.reading) if link.reading else None, **details)
