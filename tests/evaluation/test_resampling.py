import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from sonotrace.evaluation.resampling import Sample


def ends(estimate):
    return estimate.low, estimate.high


def binormal(cases=300):
    truth = np.arange(cases) % 3 == 0
    return np.random.default_rng(1).normal(size=cases) + 1.5 * truth, truth


def test_each_draws_auc_is_scikit_learns_with_ties_and_whole_patients():
    scores, truth = binormal()
    sample = Sample.of(np.arange(300) // 2)
    values = sample.auc(scores.round(), truth).values
    for draw in range(5):
        weights = np.repeat(sample.counts[:, draw], 2)
        expected = roc_auc_score(truth, scores.round(), sample_weight=weights)
        assert values[draw] == pytest.approx(expected)
    assert (sample.counts.sum(axis=0) == 150).all()


def test_auc_and_paired_intervals_match_delongs():
    scores, truth = binormal()
    noisier = scores + np.random.default_rng(2).normal(size=300)
    sample = Sample.of(range(300))
    good, poor = sample.auc(scores, truth), sample.auc(noisier, truth)
    wins = [1.0 * (s[truth, None] > s[~truth]) for s in (scores, noisier)]
    for estimate, pairs in ((good.estimate, wins[0]), (good.minus(poor), wins[0] - wins[1])):
        error = np.hypot(stats.sem(pairs.mean(axis=0)), stats.sem(pairs.mean(axis=1)))
        assert ends(estimate) == pytest.approx(
            stats.norm.interval(0.95, pairs.mean(), error), abs=6e-3
        )


@pytest.mark.parametrize(("hits", "cases"), [(0, 20), (19, 20), (20, 20), (81, 263), (1, 1)])
def test_independent_cases_get_wilsons_interval(hits, cases):
    share = Sample.of(range(cases)).share(np.arange(cases) < hits).estimate
    assert ends(share) == pytest.approx(stats.binomtest(hits, cases).proportion_ci(method="wilson"))


@pytest.mark.parametrize("hits", [30, 39, 40])
def test_repeating_each_patients_image_buys_no_certainty(hits):
    flags = np.arange(40) < hits
    once = Sample.of(range(40)).share(flags).estimate
    often = Sample.of(np.repeat(range(40), 5)).share(np.repeat(flags, 5)).estimate
    assert ends(often) == pytest.approx(ends(once), abs=0.01)


def test_a_patients_images_that_err_independently_do_buy_certainty():
    flags = np.random.default_rng(0).random(400) < 0.7
    share = Sample.of(np.arange(400) // 4).share(flags).estimate
    exact = stats.binomtest(int(flags.sum()), 400).proportion_ci(method="wilson")
    assert ends(share) == pytest.approx(exact, abs=0.01)


def test_a_perfect_auc_keeps_its_uncertainty():
    def perfect(cases):
        truth = np.arange(cases) % 2 == 0
        return Sample.of(range(cases)).auc(1.0 * truth, truth)

    assert 0.5 < perfect(12).estimate.low < perfect(100).estimate.low < 0.99
    difference = perfect(12).minus(perfect(12))
    assert difference.low < difference.value == 0 < difference.high


def test_one_class_has_no_auc():
    assert Sample.of(range(5)).auc(np.arange(5.0), np.ones(5, bool)).estimate is None


def test_paired_shares_match_the_textbook_error_and_never_collapse():
    old, new = np.arange(1000) < 600, (np.arange(1000) >= 50) & (np.arange(1000) < 700)
    sample = Sample.of(range(1000))
    error = (100 + 50 - (100 - 50) ** 2 / 1000) ** 0.5 / 1000
    expected = stats.norm.interval(0.95, 0.05, error)
    assert ends(sample.share_gained(new, old)) == pytest.approx(expected, abs=1e-3)
    same = sample.share_gained(old, old)
    assert same.low < same.value == 0 < same.high
