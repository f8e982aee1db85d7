import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture
def cli():
    """Run the command as a user does. The result has `returncode`, `stdout` and `stderr`."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "symcons", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def pdflatex(tmp_path):
    """Compile a whole document, and return the log."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def compile_document(document):
        (tmp_path / "page.tex").write_text(document, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        return done.stdout

    return compile_document
