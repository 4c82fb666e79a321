import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from explorer.analysis.coincidence import coinciding, relative_distance
from tests.sample_graphs import same_partition


@pytest.mark.parametrize("seed", range(30))
def test_classes_are_the_components_of_all_close_pairs(seed):
    random = np.random.default_rng(seed)
    width, tolerance = int(random.choice([1, 2, 3, 16])), float(random.choice([1e-12, 1e-6, 2e-2]))
    centres = random.normal(size=(8, width)) * 10.0 ** random.integers(-3, 4, size=(8, 1))
    centres[0] = 0
    rows = centres[random.integers(8, size=300)] * (1 + tolerance * (1 + seed % 5) * random.normal(size=(300, width)))
    close = relative_distance(rows[:, None], rows[None]) <= tolerance
    classes = coinciding(rows, tolerance)
    assert same_partition(classes, connected_components(close)[1])
    assert classes.max() + 1 == len(set(classes))


def test_distance_is_relative_to_the_larger_rows_largest_entry():
    assert relative_distance(np.array([100.0, 1]), np.array([-200.0, 1])) == 1.5
    assert relative_distance(np.zeros(3), np.zeros(3)) == 0


def test_a_chain_of_close_rows_is_one_class():
    assert not coinciding(1 + 0.9e-6 * np.arange(50)[:, None], 1e-6).any()


def test_tiny_rows_are_not_merged_for_being_tiny():
    assert len(set(coinciding(np.array([[1e-30], [2e-30], [0]], dtype=np.float32), 1e-6))) == 3


def test_many_equal_rows_cost_no_square():
    assert not coinciding(np.ones((100_000, 2)), 1e-6).any()


@pytest.mark.parametrize("count", [0, 1])
def test_fewer_than_two_rows(count):
    assert coinciding(np.ones((count, 4)), 1e-6).tolist() == [0] * count
