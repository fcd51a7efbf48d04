"""The benchmark of whole queries must notice a wrong answer, and get its ratios right."""

import pyarrow as pa
import pytest

from bench.measure import ReadError
from bench.queries import compare

ANSWER = {"name": ["a", None, "c"], "total": [0.1 + 0.2, 2.0, None]}


def check(other):
    compare.check("q", {"lakescan": pa.table(other), "own": pa.table(ANSWER)})


def test_neither_the_order_of_rows_nor_that_of_a_sum_matters():
    check({"name": ["c", "a", None], "total": [None, 0.3, 2.0]})


@pytest.mark.parametrize(
    "other",
    [
        {"name": ["a", None], "total": [0.3, 2.0]},
        {"name": ["a", None, "c"], "total": [0.3001, 2.0, None]},
        {"name": ["a", None, "c"], "total": [0.3, None, 2.0]},
        {"name": ["a", None, "c"]},
    ],
)
def test_another_answer_is_an_error(other):
    with pytest.raises(ReadError, match="q: lakescan gave"):
        check(other)


def test_two_empty_answers_are_an_error():
    empty = pa.table(ANSWER).slice(0, 0)
    with pytest.raises(ReadError, match="no rows"):
        compare.check("q", {"lakescan": empty, "own": empty})


def test_a_speed_is_the_rivals_time_over_ours():
    times = {"fast": {"lakescan": 1, "own": 8}, "slow": {"lakescan": 2, "own": 1}}
    assert compare.summary(times, "own") == (pytest.approx(2), 0.5, "slow")
