"""The order of judges, on made-up errors and wins."""

import random
from itertools import combinations

from fine_gui.scoring.judge_order import Contender, in_rank_order


def test_a_fitted_judge_is_placed_by_fresh_wins_alone():
    chance = random.Random(6)
    for _ in range(1000):
        judges = [
            Contender(str(n), chance.random(), chance.random() < 0.5)
            for n in range(chance.randint(1, 6))
        ]
        wins = {
            tuple(chance.sample([one.id, other.id], 2))
            for one, other in combinations(judges, 2)
            if chance.random() < 0.4
        }
        order = in_rank_order(judges, wins)
        assert sorted(order) == [judge.id for judge in judges]
        flattered = [each._replace(error=0) if each.is_fitted else each for each in judges]
        assert in_rank_order(flattered, wins) == order
        errors = [judges[int(n)].error for n in order if not judges[int(n)].is_fitted]
        assert errors == sorted(errors)
        for place, judge_id in enumerate(order):
            if judges[int(judge_id)].is_fitted:
                # Those that were there when it took its place
                passed = [n for n in order[place:] if n < judge_id or not judges[int(n)].is_fitted]
                assert not passed or (judge_id, passed[0]) in wins
                assert not any((other, judge_id) in wins for other in passed)


def test_a_fitted_judge_stands_above_the_best_that_it_has_beaten():
    judges = [Contender("b", 0.2, False), Contender("a", 0.1, False), Contender("new", 0, True)]
    assert in_rank_order(judges, set()) == ["a", "b", "new"]
    assert in_rank_order(judges, {("new", "b")}) == ["a", "new", "b"]
    assert in_rank_order(judges, {("new", "a")}) == ["new", "a", "b"]
    assert in_rank_order(judges, {("new", "a"), ("b", "new")}) == ["a", "b", "new"]
