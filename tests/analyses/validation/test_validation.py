"""The resampling engine against closed forms, SciPy, planted truths and the cases that trip the peers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.sparse import csr_array
from statsmodels.stats.multitest import multipletests

import pathloom
from pathloom import InputError
from pathloom.analyses.core.adjustment import adjust
from pathloom.analyses.core.parallel import running_on
from pathloom.analyses.validation import summary
from pathloom.analyses.validation.agreement import correlate
from pathloom.analyses.validation.basis import sample_of
from support.networks import log_of, network
from support.shared import shared

ESTIMATORS = [
    {"method": "relative", "start": True, "end": True},
    {"method": "frequency", "weighted": True},
    {"method": "frequency", "scaling": ["rank", "minmax"], "threshold": 0.2},
    {"method": "attention", "lambda_": 2, "direction": "both", "scaling": "max"},
    {"method": "co_occurrence"},
    {"method": "co_occurrence", "window": 2, "scaling": "normalize"},
    {"method": "frequency", "window": 3, "mode": "overlapping"},
]


@pytest.fixture(scope="module")
def course():
    return pathloom.read_events(
        pathloom.simulate_course(students=60, weeks=4), actor="student", action="activity", time="time"
    )


@pytest.mark.parametrize("options", ESTIMATORS, ids=str)
@pytest.mark.notes("Overlapping windows share steps", "the intervals are narrower than they should be")
def test_replicates_keep_every_option(options):
    """With identical actors every replicate is the network itself, so a forgotten option would show."""
    net = network(*["ABCABBCAAC"] * 10, **options)
    result = pathloom.bootstrap_network(net, ci_method="percentile", iterations=20, seed=1)
    for matrix in (result.mean, result.ci_lower, result.ci_upper):
        np.testing.assert_allclose(matrix, net.weights)
    assert pathloom.network_reliability(net, iterations=10, split=0.4).correlation.mean == pytest.approx(1)
    np.testing.assert_allclose(pathloom.casedrop_reliability(net, iterations=10).correlation.mean, 1)


@pytest.mark.parametrize("options", ESTIMATORS, ids=str)
@pytest.mark.notes("Each row of this network sums to", "Overlapping windows share steps")
def test_every_estimator_can_be_assessed(course, options):
    groups = pathloom.build_network(course, by="group", **options)
    stability = pathloom.centrality_stability(groups["control"], measures="all", iterations=20, seed=1)
    assert len(stability.cs) == 10
    assert stability["in_strength"].mean[0] > stability["in_strength"].mean[-1]


@pytest.mark.notes("the intervals are narrower than they should be")
def test_from_and_to_are_not_swapped():
    net = network(*["ABC"] * 20, "ACB")
    result = pathloom.bootstrap_network(net, ci_method="percentile", iterations=4000, seed=1)
    edge = result.to_frame().set_index(["source", "target"]).loc["A", "B"]
    assert edge["weight"] == pytest.approx(20 / 21)
    # Each replicate is a binomial share of 21 draws.
    assert edge["mean"] == pytest.approx(20 / 21, abs=0.003)
    assert edge["sd"] == pytest.approx(np.sqrt(20 / 21**3), abs=0.003)
    assert (edge["ci_lower"], edge["ci_upper"]) == pytest.approx((18 / 21, 1))


@pytest.mark.notes("All events belong to one actor")
def test_one_learner_is_refused():
    log = log_of("ABC", "ACB").assign(visit=lambda frame: frame["actor"], actor="only")
    net = pathloom.build_network(log, actor="actor", session="visit")
    with pytest.raises(InputError, match=r"only one unit \(actor\)"):
        pathloom.bootstrap_network(net)
    assert pathloom.bootstrap_network(net, unit="sequence").n_units == 2


@pytest.mark.notes("cannot be tested", "is not assessable")
def test_constant_centralities_are_not_assessable():
    result = pathloom.centrality_stability(network(*["ABCA"] * 20), iterations=10)
    assert result.cs == {"in_strength": None, "betweenness": None}
    assert "the same for every state" in result.notes[0]
    verdicts = pathloom.assess(network(*["ABCA"] * 20), iterations=10).to_frame().set_index("level")
    assert verdicts.loc["node ranks", "verdict"] == "not assessable"


def test_the_seed_decides_and_the_workers_do_not(course):
    def backwards(work, plan, blocks, label):
        return reversed([work(plan, block) for block in reversed(blocks)])

    net = pathloom.build_network(course)
    first = pathloom.bootstrap_network(net, seed=7).to_frame()
    with running_on(backwards):
        assert pathloom.bootstrap_network(net, seed=7).to_frame().equals(first)
    assert not pathloom.bootstrap_network(net, seed=8).to_frame().equals(first)


@given(st.integers(2, 900), st.sampled_from([0.001, 0.025, 0.2, 0.49]))
def test_keeping_only_the_tails_gives_exact_quantiles(replicates, share):
    draws = np.random.default_rng(replicates).normal(size=(replicates, 3))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(summary, "_SORT_VALUES", 1)
        gathered = summary.Summary(draws[0], replicates, share)
    for start in range(0, replicates, 64):
        gathered.add(draws[start : start + 64])
    found = gathered.estimate()
    np.testing.assert_allclose([found.lower, found.upper], np.quantile(draws, [share, 1 - share], axis=0))
    np.testing.assert_allclose([found.mean, found.sd], [draws.mean(axis=0), draws.std(axis=0, ddof=1)])


@pytest.mark.filterwarnings("ignore:An input array is constant", "ignore:One or more sample")
@given(arrays(float, (3, 7), elements=st.sampled_from([0, 0.5, 1, 2, 7, np.nan]), fill=st.nothing()))
def test_correlations_match_scipy(rows):
    for name, theirs in (
        ("pearson", stats.pearsonr),
        ("spearman", stats.spearmanr),
        ("kendall", stats.kendalltau),
    ):
        for row, found in zip(rows[1:], correlate(rows[1:], rows[:1], name), strict=True):
            both = ~np.isnan(row + rows[0])
            expected = theirs(row[both], rows[0, both]).statistic if both.sum() > 1 else np.nan
            np.testing.assert_allclose(found, expected, atol=1e-12)


@given(arrays(float, (3, 3), elements=st.floats(1e-4, 1)), st.sampled_from(["bh", "holm", "bonferroni"]))
def test_adjustments_match_statsmodels(p_values, method):
    expected = multipletests(p_values.ravel(), method=method.replace("bh", "fdr_bh"))[1]
    np.testing.assert_allclose(adjust(p_values, method).ravel(), expected)


def test_learners_with_habits_split_at_random_give_five_percent():
    log = pathloom.simulate_course(students=80, weeks=16)
    events = pathloom.read_events(log, actor="student", action="activity", time="time")
    students, rng, rates = log["student"].unique(), np.random.default_rng(1), {"actor": [], "sequence": []}
    for seed in range(40):
        chosen = [f"actor={student}" for student in rng.choice(students, 40, replace=False)]
        x = pathloom.build_network(events, where=chosen)
        y = pathloom.build_network(events, where=[condition.replace("=", "!=") for condition in chosen])
        for unit, found in rates.items():
            found.append(
                (pathloom.permutation(x, y, unit=unit, iterations=399, seed=seed).p_values < 0.05).mean()
            )
    assert 0.035 < np.mean(rates["actor"]) < 0.06
    assert np.mean(rates["sequence"]) > 0.09


@pytest.mark.notes("is not assessable")
def test_assessment_passes_a_chain_and_fails_its_opposites():
    rng = np.random.default_rng(1)
    matrix = rng.dirichlet(np.full(5, 0.7), 5)

    def chain(length, follow):
        states = [int(rng.integers(5)), int(rng.integers(5))]
        while len(states) < length:
            states.append(rng.choice(5, p=matrix[follow(states)]))
        return "".join("ABCDE"[state] for state in states[1:])

    def verdicts(sequences):
        return pathloom.assess(network(*sequences), iterations=200, seed=1).to_frame()["verdict"].tolist()

    assert verdicts([chain(40, lambda states: states[-1]) for _ in range(300)]) == ["pass"] * 4
    assert verdicts([chain(40, lambda states: states[-2]) for _ in range(100)])[3] == "fail"
    assert verdicts(["".join(rng.choice(list("ABCDE"), 12)) for _ in range(20)]) == ["fail"] * 4


@pytest.mark.notes("Each row of this network sums to")
def test_the_human_ai_study():
    net = pathloom.build_htna(shared("data/human_ai.csv.gz"))
    result = pathloom.assess(net, measures=["in_strength", "out_strength", "betweenness"], seed=1)
    assert round(result.reliability.correlation.mean, 2) == 0.98
    assert [result.casedrop.cs, *result.stability.cs.values()] == [0.9] * 4
    assert [verdict.passed for verdict in result.verdicts] == [True, True, True, False]


@pytest.mark.parametrize("weighted", [False, True], ids=["counts", "fractions"])
@pytest.mark.parametrize(("replicates", "n_bins"), [(1, 2), (7, 2), (1, 3), (6, 10), (8, 10)])
def test_the_sums_of_bins_match_a_dense_product_and_keep_their_zeros(course, weighted, replicates, n_bins):
    sample = sample_of(pathloom.build_network(course, weighted=weighted), "actor")
    tally = sample.tally
    by_unit = csr_array((tally.values, tally.columns, tally.offsets)).toarray()
    bins = np.random.default_rng(1).integers(n_bins, size=(replicates, tally.n_units), dtype=np.uint8)
    np.testing.assert_allclose(sample.binned(bins, n_bins), np.eye(n_bins)[bins].mT @ by_unit, rtol=1e-12)


def test_an_expanded_interval_of_a_sum_holds_students_and_little_more():
    counts = np.random.default_rng(1).integers(900, 1100, 10)
    net = network(*("A" * (count + 1) for count in counts), method="frequency")
    result = pathloom.bootstrap_network(net, ci_method="expanded", iterations=20_000, seed=1)
    student = stats.t.interval(0.95, 9, counts.sum(), 10 * stats.sem(counts))
    margin = np.ptp(student) / 2
    assert result.ci_lower.item() == pytest.approx(student[0], abs=0.04 * margin)
    # The upper limit also allows for a busy unit that the sample missed.
    assert student[1] < result.ci_upper.item() < student[1] + 3 * (counts.max() - counts.mean())


@pytest.mark.parametrize("verb", ["permutation", "entropy_bayes", "entropy_trajectory"])
def test_no_groups_are_refused(verb):
    with pytest.raises(InputError, match=r"takes .*network"):
        getattr(pathloom, verb)({})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"edge_threshold": 0.3}, "Set inference to threshold"),
        ({"inference": "threshold", "consistency_range": (0.5, 1.5)}, "Set inference to stability"),
    ],
)
def test_an_option_of_the_other_inference_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        pathloom.bootstrap_network(network("ABA", "BAB"), **options)
