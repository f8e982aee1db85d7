import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from symcons import TimeLimit, Undecided
from symcons.results.limits import Deadline, run_limited


def test_a_worker_is_kept_for_the_next_call():
    assert run_limited(60, os.getpid) == run_limited(60, os.getpid) != os.getpid()


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run_limited(60, divmod, 1, 0)


def test_a_slow_call_is_stopped_from_a_thread_too():
    with ThreadPoolExecutor() as pool, pytest.raises(TimeLimit):
        pool.submit(run_limited, 0.1, time.sleep, 600).result()
    assert run_limited(60, abs, -2) == 2


def test_a_worker_that_dies_is_reported():
    with pytest.raises(Undecided, match="ended"):
        run_limited(60, os._exit, 1)


def test_a_deadline_passes():
    Deadline(600).check()
    with pytest.raises(TimeLimit):
        Deadline(0).check()
