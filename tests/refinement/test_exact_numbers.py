from fractions import Fraction

import numpy as np

from explorer.refinement import fingerprints
from explorer.refinement.exact_numbers import written_residues


def test_short_decimals_are_read_as_written():
    random = np.random.default_rng(0)
    texts = [f"{random.integers(-(10**d), 10**d)}e{random.integers(-20, 15)}" for d in range(1, 16) for _ in range(200)]
    texts += ["0", "1", "1000", "0.001", "999999999999999", "0.999999999999999"]
    expected = fingerprints.residues(map(Fraction, texts))
    assert np.array_equal(written_residues(np.array(texts, dtype=float)), expected)


def test_other_numbers_are_their_binary_value():
    values = np.array([1 / 3, 0.1 + 0.2, -(2.0**-1074), 1.7976931348623157e308, np.pi * 1e-30, float(np.float32(0.1))])
    assert np.array_equal(written_residues(values), fingerprints.residues(map(Fraction, values.tolist())))
