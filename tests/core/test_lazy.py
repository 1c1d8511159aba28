import threading
from concurrent.futures import ThreadPoolExecutor

from ogive.core.lazy import lazy


def test_two_instances_compute_at_once_and_each_only_once():
    both_inside = threading.Barrier(2, timeout=5)

    class Slow:
        value = lazy(lambda _: both_inside.wait())

    pair = Slow(), Slow()
    with ThreadPoolExecutor(2) as threads:
        values = list(threads.map(lambda each: each.value, pair))
    assert sorted(values) == [0, 1]
    assert [each.value for each in pair] == values
