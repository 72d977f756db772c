"""What the calls of a run have cost, from the token counts that are stored with their replies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.judges import Judge
from fine_gui.domain.replies import Reply, Status
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.domain.tokens import Tokens, tokens_of
from fine_gui.services.calls.prices import find_price
from fine_gui.services.studies import Study, list_runs
from fine_gui.storage.token_counts import CallGroup, judge_calls, model_calls

TESTED = "model"
JUDGE = "judge"


def dollars(amount: float) -> str:
    """Small amounts keep two digits, so that nothing that costs money shows as $0.00."""
    if amount == 0 or amount >= 0.1:
        return f"${amount:,.2f}"
    if amount < 0.000001:
        return "under $0.000001"
    digits = f"{float(f'{amount:.2g}'):.7f}".rstrip("0")
    return f"${digits:0<4}"


def no_price_for(endpoints: Iterable[Endpoint]) -> str:
    specs_by_place: dict[str, dict[str, None]] = {}
    for endpoint in endpoints:
        specs_by_place.setdefault(endpoint.place, {})[endpoint.spec] = None
    places = (f"{_any_of(list(specs))} {place}" for place, specs in specs_by_place.items())
    return f"No price is known for {', nor for '.join(places)}."


def _any_of(names: Sequence[str]) -> str:
    return " or ".join(filter(None, (", ".join(names[:-1]), names[-1])))


@dataclass(frozen=True, slots=True)
class Charge:
    """The calls to one model in one role."""

    role: str  # TESTED or JUDGE
    endpoint: Endpoint
    calls: int = 0
    tokens: Tokens = field(default_factory=Tokens)
    known_usd: float = 0.0  # without the calls that are counted below
    without_price: int = 0
    without_tokens: int = 0  # calls that have a price, but whose tokens nobody counted

    @property
    def is_known(self) -> bool:
        return not (self.without_price or self.without_tokens)

    def plus(self, group: CallGroup) -> "Charge":
        added = replace(
            self, calls=self.calls + group.calls, tokens=self.tokens + (group.tokens or Tokens())
        )
        if group.were_blocked and group.tokens is None:
            return added  # a filter turned the prompt away before any model read it
        price = find_price(self.endpoint, group.answered_by)
        if price is None:
            return replace(added, without_price=self.without_price + group.calls)
        if price.is_free:
            return added
        if group.tokens is None:
            return replace(added, without_tokens=self.without_tokens + group.calls)
        usd = price.of(group.tokens, group.calls, group.made_at)
        return replace(added, known_usd=self.known_usd + usd)

    def report(self) -> dict[str, Any]:
        return {
            "role": self.role,
            "model": self.endpoint.spec,
            "calls": self.calls,
            "input_tokens": self.tokens.input,
            "output_tokens": self.tokens.output,
            "cached_tokens": self.tokens.cached,
            "reasoning_tokens": self.tokens.reasoning,
            "usd": self.known_usd if self.is_known else None,
            "calls_without_price": self.without_price,
            "calls_without_tokens": self.without_tokens,
        }


@dataclass(frozen=True, slots=True)
class Cost:
    charges: tuple[Charge, ...] = ()  # empty if no model was called, as in an import

    def plus(self, role: str, endpoint: Endpoint, groups: Iterable[CallGroup]) -> "Cost":
        if endpoint.is_rule:
            return self
        charges = {(charge.role, charge.endpoint): charge for charge in self.charges}
        for group in groups:
            so_far = charges.get((role, endpoint)) or Charge(role, endpoint)
            charges[role, endpoint] = so_far.plus(group)
        return Cost(tuple(charges.values()))

    def plus_reply(self, role: str, endpoint: Endpoint, reply: Reply) -> "Cost":
        if reply.status is Status.FAILED:
            return self
        call = CallGroup(
            calls=1,
            tokens=tokens_of(reply),
            answered_by=reply.details.get("model", ""),
            were_blocked=reply.status is Status.BLOCKED,
        )
        return self.plus(role, endpoint, [call])

    @property
    def known_usd(self) -> float:
        return sum(charge.known_usd for charge in self.charges)

    @property
    def is_known(self) -> bool:
        return all(charge.is_known for charge in self.charges)

    @property
    def brief(self) -> str:
        """“$0.42”, “free”, “at least $0.42” or “unknown”. Empty if no model was called."""
        if not self.charges:
            return ""
        if self.is_known:
            return dollars(self.known_usd) if self.known_usd else "free"
        return f"at least {dollars(self.known_usd)}" if self.known_usd else "unknown"

    @property
    def what_is_unknown(self) -> str:
        told = []
        if unpriced := [charge.endpoint for charge in self.charges if charge.without_price]:
            told.append(no_price_for(unpriced))
        told += [
            f"{charge.endpoint.spec} sent no token counts for "
            f"{counted(charge.without_tokens, 'call')}."
            for charge in self.charges
            if charge.without_tokens
        ]
        return " ".join(told)

    @property
    def sentence(self) -> str:
        return self.sentence_on("Cost")

    def sentence_on(self, subject: str) -> str:
        if not self.charges:
            return ""
        told = f"{subject}: {self.brief}"
        for_judges = sum(charge.known_usd for charge in self.charges if charge.role == JUDGE)
        if self.is_known and 0 < for_judges < self.known_usd:
            told += f", of which {dollars(for_judges)} for judging"
        return f"{told}. {self.what_is_unknown}".strip()

    def report(self) -> dict[str, Any]:
        return {
            "usd": self.known_usd if self.is_known else None,
            "known_usd": self.known_usd,
            "models": [charge.report() for charge in self.charges],
        }


def run_cost(study: Study, run: Run) -> Cost:
    """With its controls and arms and all its judges, over every attempt. For a worker thread."""
    parts = [each for each in list_runs(study) if run.id in (each.id, each.part_of)]
    return stored_cost(study, parts)


def stored_cost(study: Study, runs: Sequence[Run], only_judges: Sequence[Judge] = ()) -> Cost:
    """With `only_judges`, it leaves out the tested model and the other judges."""
    cost = Cost()
    for run in runs:
        if run.is_asked and not only_judges:
            cost = cost.plus(TESTED, run.model, model_calls(study, run))
        tried = (judge for judge in run.trial_judges if not judge.source_id)
        for judge in (*run.called_judges, *tried):
            if not judge.endpoint.is_rule and (judge in only_judges or not only_judges):
                cost = cost.plus(JUDGE, judge.endpoint, judge_calls(study, run, judge))
    return cost
