from . import laws as laws, strategies as strategies
from .matching import assert_matches as assert_matches
