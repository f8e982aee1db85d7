"""The names that the stubs declare are the ones that a program gets."""

import importlib
import subprocess
import sys

import pytest


@pytest.mark.parametrize("name", ["symcons", "symcons.plots", "symcons.testing"])
def test_each_name_loads_and_is_documented(name):
    package = importlib.import_module(name)
    assert package.__all__
    assert [each for each in package.__all__ if not getattr(package, each).__doc__] == []


def test_importing_the_package_loads_no_library():
    script = "import sys, symcons; print(*{'sympy', 'flint', 'mpmath', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
