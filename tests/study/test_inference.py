import numpy as np
import pytest
from scipy import stats

from sptclass.study.inference import Sample, difference, holm, mean


def sample(values, replicates=None):
    values = np.array(values, float)
    return Sample.of(values[:, None], np.full(len(values), 50.0), replicates or [""] * len(values))


def test_equal_cells_give_students_test_and_interval():
    a, b = np.random.default_rng(0).normal([[0], [1]], 1, (2, 7))
    ours, theirs = difference(sample(a), sample(b)), stats.ttest_ind(b, a)
    assert ours.p_values[0] == pytest.approx(theirs.pvalue)
    assert ours.joint_p == pytest.approx(theirs.pvalue)
    assert ours.estimate[0] + ours.margins[0] == pytest.approx(theirs.confidence_interval().high)
    assert mean(sample(a)).p_values[0] == pytest.approx(stats.ttest_1samp(a, 0).pvalue)


def test_unequal_groups_give_welchs_statistic():
    rng = np.random.default_rng(1)
    a, b = rng.normal(0, 3, 4), rng.normal(0, 1, 15)
    ours = difference(sample(a), sample(b))
    assert ours.estimate / ours.errors == pytest.approx(stats.ttest_ind(b, a, equal_var=False)[0])


@pytest.mark.parametrize(("days_b", "test"), [("xyz", stats.ttest_rel), ("uvw", stats.ttest_ind)])
def test_replicates_that_differ_give_the_test_of_their_means(days_b, test):
    rng = np.random.default_rng(2)
    a, b = rng.normal(0, 1, (2, 3, 1)) + rng.normal(0, 0.05, (2, 3, 4))
    ours = difference(sample(a.ravel(), sorted("xyz" * 4)), sample(b.ravel(), sorted(days_b * 4)))
    assert ours.p_values[0] == pytest.approx(test(b.mean(axis=1), a.mean(axis=1)).pvalue)


def test_a_shared_day_cancels_even_with_unequal_numbers_of_cells():
    a = sample([0, 0, 0, 0, 10, 20], list("xxxxyz"))
    b = sample([1, 11, 11, 21, 21, 21], list("xyyzzz"))
    assert difference(a, b).estimate[0] == pytest.approx(1)


def test_holm_as_worked_by_hand():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6]))
    assert adjusted == pytest.approx([0.09, np.nan, 0.04, 0.09, 0.6], nan_ok=True)


def test_replicates_that_differ_in_two_classes_only_count_as_one_variance():
    """Counting the cells' five would find over 7% false effects where dishes vary like this."""
    rng, days = np.random.default_rng(4), np.repeat(list("abc"), 4)

    def sample(tilts):
        scatter = rng.normal(0, 0.04, (3, 4, 5))
        dishes = 0.2 + np.multiply.outer(tilts, [1, -1, 0, 0, 0])[:, None]
        values = dishes + scatter - scatter.mean(axis=1, keepdims=True)
        return Sample.of(values.reshape(12, 5), np.full(12, 100.0), days)

    contrast = difference(sample([0, 0, 0]), sample([0.05, -0.04, 0.01]))
    assert contrast.joint_df[0] == pytest.approx(1)
