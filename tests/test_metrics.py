import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from causal_cola.evaluation import metrics


def test_metrics_worked_out_by_hand():
    confusions = np.array([metrics.confusion({3}, {3}, 4), metrics.confusion({2, 3}, {0, 1, 3}, 4)])
    assert confusions.tolist() == [[1, 0, 0, 3], [1, 1, 2, 0]]
    found = {name: value[0] for name, value in metrics.classification(confusions, np.ones((1, 2))).items()}
    assert found == approx({"accuracy": 5 / 8, "f1": 4 / 7, "macro_f1": (4 / 7 + 6 / 9) / 2})


@given(st.integers(0, 10_000))
def test_a_weighted_resample_agrees_with_scikit_learn_on_the_repeated_stories(seed):
    random = np.random.default_rng(seed)
    labels, scores = random.random((40, 4)) < 0.4, random.integers(0, 4, (40, 4)).astype(float)
    weights = random.integers(1, 4, (1, 40))
    causes = [set(np.flatnonzero(row)) for row in labels]
    confusions = np.array(
        [metrics.confusion(np.flatnonzero(row > 1), true, 4) for row, true in zip(scores, causes, strict=True)]
    )
    found = metrics.classification(confusions, weights)

    truth, repeated = labels.repeat(weights[0], axis=0), scores.repeat(weights[0], axis=0)
    pairs = truth.ravel(), repeated.ravel() > 1
    expected = [accuracy_score(*pairs), f1_score(*pairs), f1_score(*pairs, average="macro")]
    assert [value[0] for value in found.values()] == approx(expected)
    centred = repeated - repeated.mean(axis=1, keepdims=True)
    auc = np.mean([roc_auc_score(truth[:, position], centred[:, position]) for position in range(4)])
    assert metrics.content_auc(scores.tolist(), causes, weights)[0] == approx(auc)


def test_position_alone_earns_half_in_stories_of_any_length():
    random = np.random.default_rng(0)
    lengths = random.integers(2, 9, 200)
    scores = [(random.random() + 0.1 * np.arange(length)).tolist() for length in lengths]
    causes = [{int(random.integers(length // 2, length))} for length in lengths]
    assert metrics.content_auc(scores, causes, np.ones((1, 200)))[0] == approx(0.5)


def test_the_interval_resamples_stories_not_pairs():
    # Each story is all right or all wrong, so the standard error is that of 100 coins, 0.05, not of 400.
    confusions = np.array([[1, 0, 0, 3]] * 50 + [[0, 2, 2, 0]] * 50)
    accuracy = metrics.classification(confusions, metrics.bootstrap_weights(100, 0))["accuracy"]
    assert metrics.interval(accuracy) == approx((0.402, 0.598), abs=0.015)


def test_the_paired_test_is_exact_on_few_stories():
    assert metrics.paired_p_value(np.array([2.0] * 5 + [0.0] * 20), 0) == approx(2 / 32)
    assert metrics.paired_p_value(np.array([2.0, -2.0]), 0) == 1
    assert metrics.paired_p_value(np.zeros(9), 0) == 1
