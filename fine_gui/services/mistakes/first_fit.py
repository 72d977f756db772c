"""The slow part of the finder. It needs no study, so a child process can do it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from fine_gui.domain.labels import Label
from fine_gui.scoring.learning.mistake_model import Evidence, MistakeModel
from fine_gui.scoring.learning.term_rows import term_rows
from fine_gui.scoring.learning.terms import words_of
from fine_gui.servers.word_scores import words_score

_FEWEST_DIFFERENT_ANSWERS = 3
# A large run keeps only its commoner terms. With a million, each step of a fit would stall a key.
_ITEMS_PER_USE_OF_A_TERM = 2500


def first_fit(
    answers: Iterable[str],
    *,
    verdicts: Sequence[Label | None],
    votes: Sequence[Sequence[Label | None]],
    judge_scores: Sequence[float | None],
    categories: Sequence[str],
    check: Callable[[], None] = lambda: None,
) -> MistakeModel | None:
    """None if the answers are empty, or nearly all the same. `check` may raise to cancel."""
    baseline: list[float | None] = []
    lengths: list[int] = []
    different: set[str] = set()

    def words_of_each() -> Iterator[list[str]]:
        """Notes the rest in passing, so that no text need be kept."""
        for answer in answers:
            words = words_of(answer)
            baseline.append(words_score(answer, words))
            lengths.append(len(answer))
            if len(different) < _FEWEST_DIFFERENT_ANSWERS and answer.strip():
                different.add(answer.strip())
            yield words

    min_answers = max(2, len(verdicts) // _ITEMS_PER_USE_OF_A_TERM)
    wording = term_rows(words_of_each(), min_answers).matrix
    if len(different) < _FEWEST_DIFFERENT_ANSWERS:
        return None
    evidence = Evidence(
        wording=wording,
        verdicts=verdicts,
        votes=votes,
        judge_scores=judge_scores,
        baseline=baseline,
        lengths=lengths,
        categories=categories,
    )
    return MistakeModel(evidence, check)
