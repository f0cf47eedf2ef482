import threading

import pytest

from causal_cola.parallel import each, stop_if_abandoned


def test_results_keep_their_order_though_the_work_overlaps():
    together = threading.Barrier(3, timeout=30)

    def work(number):
        together.wait()
        return -number

    assert list(each(work, range(3), in_parallel=True)) == [0, -1, -2]


def test_an_error_ends_the_other_work_even_in_a_nested_loop():
    started, ended = threading.Event(), []

    def inner(_):
        started.set()
        try:
            while True:
                stop_if_abandoned()
        finally:
            ended.append(True)

    def outer(number):
        if number:
            return list(each(inner, [0], in_parallel=True))
        started.wait(30)
        raise ValueError("first")

    with pytest.raises(ValueError, match="first"):
        list(each(outer, range(2), in_parallel=True))
    assert ended == [True]
