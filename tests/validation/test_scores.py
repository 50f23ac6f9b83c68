import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import precision_score, recall_score

from sptclass.data import MOTION_CLASSES
from sptclass.validation.samples import streams
from sptclass.validation.scores import Key, Trial, calibration_errors, class_readings, summarise
from sptclass.validation.settings import ValidationSettings

TRIAL = Trial("test", "test", 100)
KEY = Key(TRIAL, "test")


def score_of(repeats):
    return summarise((KEY, repeat) for repeat in repeats)[KEY]


def test_a_figure_has_students_interval():
    values = np.random.default_rng(0).normal(3, 1, 10)
    score = score_of(values)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (score.value - score.margin, score.value + score.margin) == pytest.approx(expected)


@pytest.mark.parametrize(("share", "repeats", "n"), [(0.5, 10, 1000), (0.9, 5, 40), (0.99, 5, 40)])
def test_the_interval_of_a_share_covers_the_truth(share, repeats, n):
    outcomes = np.random.default_rng(1).random((400, repeats, n)) < share
    covered = [abs(score.value - share) <= score.margin for score in map(score_of, outcomes)]
    assert 0.93 < np.mean(covered) <= 1
    assert np.median([score_of(one).margin for one in outcomes]) < 3.5 * np.sqrt(
        share * (1 - share) / (repeats * n)
    )


def test_repeats_that_agree_by_chance_do_not_claim_certainty():
    assert score_of([np.arange(40) > 0] * 5).margin > 0.02


def test_recall_and_precision_agree_with_scikit_learn():
    rng = np.random.default_rng(2)
    truth = rng.integers(0, 5, (3, 200))
    called = np.where(rng.random(truth.shape) < 0.6, truth, rng.integers(0, 6, truth.shape))
    pairs = zip(truth, called, strict=True)
    scores = summarise(reading for pair in pairs for reading in class_readings(TRIAL, *pair))
    for measure, reference in (("recall", recall_score), ("precision", precision_score)):
        expected = reference(truth.ravel(), called.ravel(), labels=range(5), average=None)
        found = [scores[Key(TRIAL, measure, name)].value for name in MOTION_CLASSES]
        assert found == pytest.approx(expected)


def test_a_class_that_is_never_called_has_no_precision():
    readings = list(class_readings(TRIAL, np.arange(5), np.zeros(5, int)))
    scores = summarise(readings * 2)
    assert np.isnan(scores[Key(TRIAL, "precision", "OU")].value)
    assert scores[Key(TRIAL, "recall", "OU")].value == 0


@pytest.mark.parametrize("error", [0, 0.1])
def test_calibration_errors_of_either_sign_add_up(error):
    rng = np.random.default_rng(3)
    stated = rng.uniform(0.3, 1, (200, 500))
    right = rng.random(stated.shape) < stated + np.where(stated < 0.6, error, -error)
    assert calibration_errors(stated, right).mean() == pytest.approx(error, abs=0.006)


def test_streams_repeat_and_differ_from_each_other_and_from_trainings():
    def draws(seed, purpose):
        return [rng.random() for rng in streams(ValidationSettings(seed=seed), purpose)]

    ours = [*draws(2027, "clean 100"), *draws(2027, "forest 100"), *draws(0, "clean 100")]
    trainings = [np.random.default_rng(seed).random() for seed in (2027, [2027, 100], 0)]
    assert len({*ours, *trainings}) == 33
    assert draws(2027, "clean 100") == ours[:10]
