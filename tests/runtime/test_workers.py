import os
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import pytest

from symnef import SymnefError, check, verify
from symnef.runtime.progress import degrees
from symnef.runtime.workers import Lost, run_all
from symnef.verdicts.running import Task, run


def test_the_report_does_not_depend_on_where_it_ran():
    checks = partial(verify, ["orthogonality", "prop-3.5", "c-bound"], order=4, as_printed=True)
    alone = checks()
    assert checks(jobs=2) == alone == checks(timeout=600)
    for pool in (ProcessPoolExecutor, ThreadPoolExecutor):
        with pool(2) as executor:
            assert checks(executor=executor) == alone


def test_a_dead_worker_is_undecided_and_the_others_go_on():
    works = [partial(pow, 2, 3), partial(os._exit, 0), partial(pow, 2, 4), partial(pow, 2, 5)]
    assert run_all(works, jobs=2) == [8, Lost("the worker process died"), 16, 32]
    with ProcessPoolExecutor(1) as executor:
        results = run([Task("dies", None, 3, works[1])] * 2, executor=executor)
    assert [result.verdict for result in results] == ["undecided"] * 2


def stuck_at_five():
    for k in degrees(9, "stuck"):
        if k == 5:
            time.sleep(600)


def test_a_timeout_ends_a_stuck_job_and_names_the_order_reached():
    stuck, waiting = run([Task("stuck", None, 9, stuck_at_five)] * 2, timeout=2)
    assert (stuck.verdict, stuck.order) == ("undecided", 4)
    assert (waiting.verdict, waiting.order) == ("undecided", None)


def test_a_timeout_stops_work_on_an_executor():
    with ThreadPoolExecutor(1) as executor:
        report = verify("addition", "sech", order=150, executor=executor, timeout=0.3)
    assert report.status == 3


def refuse():
    raise SymnefError("refused")


def test_a_refusal_on_a_worker_is_raised():
    with pytest.raises(SymnefError, match="refused"):
        run_all([refuse], jobs=2)
    with ThreadPoolExecutor(1) as executor, pytest.raises(SymnefError, match="refused"):
        run_all([refuse], executor=executor)


@pytest.mark.parametrize("options", [{"jobs": 0}, {"timeout": 0}, {"timeout": float("nan")}])
def test_bad_options_are_refused(options):
    with pytest.raises(SymnefError):
        run_all([], **options)


def test_a_check_at_a_huge_order_runs_until_its_timeout():
    (result,) = check("p(k, y) = p(k, y)", "gaussian", order=90_000, subs={"mu": 1}, timeout=1.5)
    assert result.verdict == "undecided"
