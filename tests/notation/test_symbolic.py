import pytest
import sympy

from symcons import InputError
from symcons.notation.reading import as_term
from symcons.notation.symbolic import from_sympy, to_sympy
from symcons.notation.text import show


@pytest.mark.parametrize(
    "text", ["1/(sqrt(2*pi)*s)", "sqrt(2*u)", "sqrt(-2*x)", "sqrt(5*log(n)/n)", "-x/(2*sqrt(3*pi))"]
)
def test_a_root_that_sympy_splits_is_written_whole(text):
    assert show(from_sympy(to_sympy(as_term(text)))) == text


def test_a_sympy_call_with_further_arguments_is_refused():
    with pytest.raises(InputError, match="LambertW with 2 arguments"):
        as_term(sympy.LambertW(sympy.Symbol("x"), -1))
