import itertools

import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from explorer.analysis.coincidence import relative_distance
from explorer.training import metrics
from explorer.training.injective import smallest_gap


@pytest.mark.parametrize("seed", range(3))
def test_auc_and_r2_match_scikit_learn(seed):
    random = np.random.default_rng(seed)
    scores, positive = random.integers(5, size=60) * 1.0, random.random(60) < 0.4
    assert metrics.auc(scores, positive) == pytest.approx(roc_auc_score(positive, scores))
    assert metrics.regression_scores(scores, positive * 3.0)["r2"] == pytest.approx(r2_score(positive * 3.0, scores))


@pytest.mark.parametrize("seed", range(3))
def test_ceilings_are_the_best_of_all_predictors_that_treat_a_class_alike(seed):
    random = np.random.default_rng(seed)
    classes, labels = random.integers(4, size=40), random.integers(2, size=40)
    ceiling = metrics.classification_ceilings(classes * 7, labels, 2)
    assert ceiling["accuracy"] == max(
        np.mean(np.array(guess)[classes] == labels) for guess in itertools.product((0, 1), repeat=4)
    )
    assert ceiling["auc"] == pytest.approx(
        max(roc_auc_score(labels, np.array(order)[classes]) for order in itertools.permutations(range(4)))
    )
    values = random.normal(size=40)
    residual = np.linalg.lstsq(np.eye(4)[classes], values)[1][0]
    assert metrics.regression_ceilings(classes, values)["mse"] == pytest.approx(residual / 40)


def test_a_tie_is_ranked_half_way_and_rounding_noise_is_a_tie():
    scores = np.array([[0.1, 0.7, 0.7 + 1e-9, 0.9]])
    beaten_by, tied_with = metrics.standing(scores, np.array([1]), np.array([[True, False, True, False]]), 1e-6)
    assert (beaten_by.tolist(), tied_with.tolist()) == ([0], [1])
    assert metrics.ranking_scores(beaten_by, tied_with) == {"mrr": 2 / 3, "hits@1": 0, "hits@3": 1, "hits@10": 1}


def test_the_smallest_gap_is_that_of_the_closest_pair():
    random = np.random.default_rng(0)
    rows = random.normal(size=(80, 3)) * 10.0 ** random.integers(-2, 3, size=(80, 1))
    assert smallest_gap(rows) == min(relative_distance(*pair) for pair in itertools.combinations(rows, 2))
    assert smallest_gap(np.vstack([rows, rows[:1], rows[:1]])) == 0
