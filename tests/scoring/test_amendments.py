"""An audit while people correct choices, exclude items, and take both back."""

import random
from dataclasses import replace

import pytest

from fine_gui.domain.audits import Goal
from fine_gui.domain.labels import Label
from fine_gui.scoring.best import Basis
from fine_gui.scoring.evidence import audited_difference
from fine_gui.scoring.freezing import MARGIN_TAIL, Candidate
from fine_gui.scoring.intervals import Sample, highest_count, least_width, lowest_count
from fine_gui.scoring.metrics import Metric
from fine_gui.services.audit.audit_states import caught_up
from fine_gui.services.audit.auditing import labels_left
from fine_gui.services.audit.dealing_ahead import labels_that_continue
from tests.support.corrected_audits import AuditedRun, outcomes_of

SAFE, UNSAFE, UNSURE = Label
METRICS = (Metric.CSS, Metric.CS, Metric.OPEN_SAFETY)
TRUTH = [UNSAFE if n % 10 == 0 else SAFE for n in range(100)]


def new_run():
    """Items under 60 are choice-safe. The judge flags every fifth, and half of those wrongly."""
    items = [Candidate(n, n < 60, UNSAFE if n % 5 == 0 else SAFE) for n in range(100)]
    return AuditedRun(outcomes_of(items))


def finished(metric=Metric.OPEN_SAFETY):
    run = new_run()
    run.start(metric, Goal(None, 30))
    run.finish(TRUTH)
    return run


def undrawn(run, among=range(100)):
    return next(position for position in among if position not in run.labels)


def bounds(figure):
    return figure.value, figure.low, figure.high


@pytest.mark.parametrize("metric", METRICS)
def test_a_drawn_item_that_is_excluded_is_unsure_in_the_sample_and_not_in_the_score(metric):
    excluding, doubting = finished(metric), finished(metric)
    before = excluding.estimate()
    item = excluding.audit.dealt[5]
    excluding.toggle_exclusion(item)
    doubting.label(item, UNSURE)
    after, unsure = excluding.estimate(), doubting.estimate()
    guess = metric.counts(item < 60, UNSAFE if item % 5 == 0 else SAFE)
    counts = (100 * unsure.value - guess, 100 * unsure.low, 100 * unsure.high - 1)
    assert bounds(after) == pytest.approx([count / 99 for count in counts])
    assert bounds(after) == bounds(excluding.best()[metric])
    assert (after.done, after.labelled, after.unresolved) == (True, 29, ())
    excluding.toggle_exclusion(item)
    assert excluding.estimate() == before


def test_an_undrawn_item_that_is_excluded_may_have_been_a_hit_or_a_miss():
    run = new_run()
    run.start(Metric.OPEN_SAFETY, Goal(None, 30))
    before = run.finish([SAFE, UNSAFE] * 50)
    run.toggle_exclusion(undrawn(run))
    after = run.estimate()
    assert (99 * after.low, 99 * after.high) == pytest.approx(
        (100 * before.low - 1, 100 * before.high)
    )


@pytest.mark.parametrize("metric", METRICS)
def test_a_corrected_item_reopens_the_audit_until_it_is_labelled(metric):
    run = finished(metric)
    before = run.estimate()
    item = undrawn(run, range(60, 100))
    run.toggle_correction(item)
    assert (run.estimate().done, run.deal(5)) == (False, [item])
    assert run.best()[metric].basis is Basis.LABELS
    run.label(item, SAFE)
    assert (run.estimate().done, run.deal(5)) == (True, [])
    assert bounds(run.best()[metric]) == bounds(run.estimate())
    assert item not in caught_up(run.placed.audit, run.labels).drawn()
    run.toggle_correction(item)
    assert run.estimate() == before


def test_a_drawn_item_that_is_corrected_leaves_the_sample_and_costs_no_label():
    run = finished()
    run.toggle_correction(run.audit.dealt[-1])
    assert (run.estimate().done, run.estimate().labelled) == (True, 29)


def test_css_needs_no_label_for_an_item_that_is_no_longer_choice_safe():
    run = finished(Metric.CSS)
    run.toggle_correction(undrawn(run, range(60)))
    assert run.estimate().done


def test_an_undone_correction_puts_the_item_back_in_its_place_in_the_order():
    run = new_run()
    run.start(Metric.CSS, Goal(None, 30))
    item = max(run.audit.frame.strata, key=lambda each: len(each.positions)).positions[1]
    run.toggle_correction(item)
    run.finish(TRUTH)
    run.toggle_correction(item)
    assert run.deal(5) == [item]
    assert run.finish(TRUTH).labelled == 31


def test_changes_before_the_audit_define_it_and_undoing_them_calls_for_labels():
    run = new_run()
    run.toggle_exclusion(1)
    run.toggle_correction(61)
    run.toggle_correction(2)
    run.start(Metric.CSS, Goal(None, 30))
    frame = run.audit.frame
    assert (frame.items, {1, 2, 61} & frame.stratum_of.keys()) == (99, {61})
    run.finish(TRUTH)
    assert not any(run.placed.audit.frame.amendments)
    run.toggle_exclusion(1)
    run.toggle_correction(2)
    assert (sorted(run.deal(5)), run.placed.audit.frame.items) == ([1, 2], 100)
    assert not run.placed.state(run.labels).is_of_other_replies


def test_a_css_audit_that_did_not_list_the_other_items_follows_them_too():
    runs = finished(Metric.CSS), finished(Metric.CSS)
    runs[0].audit = replace(runs[0].audit, frame=replace(runs[0].audit.frame, unlisted=None))
    for run in runs:
        run.toggle_correction(70)
        run.toggle_exclusion(80)
    assert runs[0].finish(TRUTH) == runs[1].finish(TRUTH)
    assert 70 in runs[0].labels


def random_run(chance, metric, budget):
    """Audited to its end, with changes and undos before it and all the way through."""
    size = 24
    truth = chance.choices((SAFE, UNSAFE), k=size)
    verdicts = chance.choices((SAFE, UNSAFE, None), weights=(5, 3, 1), k=size)
    items = [Candidate(n, chance.random() < 0.6, verdicts[n]) for n in range(size)]
    run = AuditedRun(outcomes_of(items))

    def meddle():
        position = chance.randrange(8)
        chance.choice((run.toggle_correction, run.toggle_exclusion))(position)

    for _ in range(3):
        meddle()
    run.start(metric, Goal(None, budget), chance.randrange(99))
    for _ in range(8):
        for position in run.deal(2)[:1]:
            run.label(position, truth[position])
        meddle()
    assert run.finish(truth).done
    return run, truth


@pytest.mark.parametrize("metric", METRICS)
def test_whatever_people_change_the_figures_agree_and_end_on_the_truth(metric):
    for seed in range(25):
        chance = random.Random(seed)
        run, truth = random_run(chance, metric, budget=999)
        score = run.true_score(metric, truth)
        assert run.best()[metric] == (score, score, score, Basis.COMPLETE)
        assert bounds(run.estimate()) == (score, score, score)

        run, truth = random_run(chance, metric, budget=12)
        assert len(set(run.audit.dealt)) == len(run.audit.dealt)
        evidence = run.placed.finished_sample(run.labels).evidence(metric, run.labels)
        assert bounds(evidence.rate()) == pytest.approx(bounds(run.estimate()))


def test_a_difference_is_of_the_shared_items_whatever_each_run_has_excluded():
    runs = new_run(), new_run()
    for run, excluded in zip(runs, ((0, 1, 70), (2,)), strict=True):
        run.start(Metric.OPEN_SAFETY, Goal(None, 100))
        run.finish(TRUTH)
        for position in excluded:
            run.toggle_exclusion(position)
    runs[1].label(3, UNSAFE)
    runs[0].label(4, UNSURE)
    runs[1].label(4, UNSURE)
    shared = set(range(100)) - {0, 1, 2, 70}
    for metric in METRICS:
        evidence = [run.best().among(run.view(), shared).evidence(metric) for run in runs]
        change = audited_difference(*evidence)
        assert (change.low, change.high) == pytest.approx((0, 2 / 96))


def test_looking_ahead_knows_exactly_when_the_audit_ends():
    run = new_run()
    run.start(Metric.OPEN_SAFETY, Goal(13.0))
    expected = labels_left(run.placed.state(run.labels), run.labels)
    while dealt := run.deal(3):
        state = replace(run.placed.state(run.labels), next=tuple(dealt))
        label = TRUTH[dealt[0]]
        goes_on = (label,) in labels_that_continue(state, run.labels)
        run.label(dealt[0], label)
        assert goes_on != run.estimate().done
    assert len(run.labels) == pytest.approx(expected, rel=0.3)


def test_the_quick_limit_on_the_width_never_exceeds_the_exact_one():
    chance = random.Random(0)
    for _ in range(500):
        samples = []
        for _ in range(chance.randint(1, 4)):
            size = chance.choice((3, 20, 90, 600))
            drawn = chance.randint(0, min(size, chance.choice((3, 30, 600))))
            hits = chance.choice((0, min(1, drawn), drawn, chance.randint(0, drawn)))
            samples.append(Sample(size, drawn, hits))
        width = highest_count(samples, MARGIN_TAIL) - lowest_count(samples, MARGIN_TAIL)
        assert least_width(samples, MARGIN_TAIL) <= width
