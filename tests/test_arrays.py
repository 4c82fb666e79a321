import numpy as np
import pytest

from explorer import arrays
from explorer.refinement import fingerprints
from explorer.refinement.arcs import Arcs


@pytest.mark.parametrize("length", [0, 1, 50, 6000])
@pytest.mark.parametrize("values", [3, 10**12])
@pytest.mark.parametrize("columns", [1, 2])
def test_rows_are_numbered_in_sorted_order(length, values, columns):
    table = np.random.default_rng(0).integers(-values, values, size=(length, columns))
    assert np.array_equal(arrays.number_rows(*table.T), np.unique(table, axis=0, return_inverse=True)[1].ravel())


@pytest.mark.parametrize("length", [0, 1, 500])
def test_distinct_values_are_numpys(length):
    values = np.random.default_rng(0).integers(-40, 40, length)
    assert np.array_equal(arrays.distinct_values(values), np.unique(values))


def test_classes_and_their_members():
    classes = np.array([2, 0, 2, 1, 0])
    assert arrays.first_members(classes).tolist() == [1, 3, 0]
    assert arrays.by_first_appearance(classes).tolist() == [0, 1, 0, 2, 1]
    assert [nodes.tolist() for nodes in arrays.members_by_class(classes)] == [[1, 4], [3], [0, 2]]


def test_ranges_stand_end_to_end():
    assert arrays.concatenated_ranges(np.array([5, 9, 0]), np.array([2, 0, 3])).tolist() == [5, 6, 0, 1, 2]


@pytest.mark.parametrize("count", [0, 100, 60_000])
def test_arcs_are_grouped_by_receiver_in_their_own_order(count):
    senders, receivers = np.random.default_rng(0).integers(500, size=(2, count))
    expected = np.concatenate([np.flatnonzero(receivers == node) for node in (7, 500, 3)])
    assert np.array_equal(Arcs(501, senders, receivers).into(np.array([7, 500, 3])), expected)


def test_a_keys_random_numbers_do_not_depend_on_the_other_keys():
    keys = np.arange(5000) % 7
    assert np.array_equal(fingerprints.scramble(keys, 2)[:, :20], fingerprints.scramble(keys[:20], 2))


def test_fingerprints_that_agree_in_one_half_are_still_told_apart():
    prints = np.array([[1, 1, 1], [5, 6, 5]], dtype=np.uint64)
    assert fingerprints.classes_of(prints).tolist() == [0, 1, 0]
