import textwrap

import pytest

from symcons import check


@pytest.fixture
def write(tmp_path):
    def written(text, name="paper.tex"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return written


@pytest.fixture
def steps(write):
    """The steps of a manuscript that is given as text."""
    return lambda text, name="paper.tex": check(write(text, name), timeout=120).steps


@pytest.fixture
def statuses(steps):
    """Their statuses, with spaces between."""
    return lambda text, name="paper.tex": " ".join(step.status for step in steps(text, name))
