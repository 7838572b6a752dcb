"""Proposes what a drafted manifest runs on: an imported golden of the work's period, or else a player."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from reconciler.autopsy import players
from reconciler.autopsy.players import PlayerChoice
from reconciler.autopsy.traits.vocabulary import NEWER_BROWSER
from reconciler.autopsy.verdict import Verdict
from reconciler.catalog.goldens import Golden
from reconciler.catalog.shelves import Catalog


@dataclass(frozen=True)
class Proposal:
    golden: Golden | None
    """None where nothing is known to run the work."""
    choice: PlayerChoice | None = None
    notes: tuple[str, ...] = ()
    """For the user: why this way, and what the other would offer."""


def propose(verdict: Verdict, catalog: Catalog, has_image: Callable[[Golden], bool]) -> Proposal:
    suggested = catalog.goldens.get(verdict.base.id) if verdict.base else None
    if verdict.boot or not verdict.entry:
        return Proposal(suggested)
    found = players.choose(verdict, catalog)
    period = [each for each in _bases(verdict, catalog) if each.recipe is None or each.recipe.imported]
    choice, owned = found.choice, next(filter(has_image, period), None)
    if owned:
        return Proposal(owned, None, tuple(_on_a_period_golden(owned, choice)))
    if choice:
        return Proposal(catalog.goldens.get(choice.player.base), choice, tuple(_in_a_player(choice, period)))
    if suggested and suggested not in period:
        return Proposal(suggested)
    return Proposal(suggested, None, tuple(_without_either(verdict, found.why_none, suggested)))


def _bases(verdict: Verdict, catalog: Catalog) -> list[Golden]:
    """The suggested one, and those that suit the entry's runtime as well. No old system suits a page of today."""
    if not verdict.base or (verdict.entry and NEWER_BROWSER in verdict.entry.traits):
        return []
    own = [each.id for each in verdict.runtimes[:1] if not catalog.runtimes.unknown(each.id)]
    others = (id for each in own for id in catalog.runtimes.get(each).environment.bases)
    ids = dict.fromkeys([verdict.base.id, *others])
    goldens = [catalog.goldens.get(id) for id in ids if id in catalog.goldens.ids()]
    is_bound_to_its_system = verdict.entry and verdict.entry.is_program
    return [each for each in goldens if each.os.family == verdict.base.family or not is_bound_to_its_system]


def _on_a_period_golden(golden: Golden, choice: PlayerChoice | None) -> Iterator[str]:
    yield f"It goes on your own {golden.os.name}, which is nearest to what it was made for."
    if choice:
        player = choice.player
        yield (
            f"{player.name} would need nothing installed, and could be passed on in a bundle, but only stands in for "
            f"{player.original}. For that, set `base: {player.base}`, and `player: {player.id}` under artwork."
        )


def _in_a_player(choice: PlayerChoice, period: list[Golden]) -> Iterator[str]:
    yield f"{choice.player.name} will stand in for {choice.player.original}."
    if period:
        yield (
            f"{period[0].os.name} would run it as it was made to run, from a disk and a licence of your own: "
            f"`reconcile golden import {period[0].id} IMAGE`, and draft it again."
        )


def _without_either(verdict: Verdict, why_none: str, suggested: Golden | None) -> Iterator[str]:
    what = f"This {verdict.kind.name}" if verdict.kind else "It"
    yield f"{what} cannot run with what reconcile ships: {why_none}."
    if suggested:
        yield f"It needs your own {suggested.os.name}: `reconcile golden import {suggested.id} IMAGE`."
    yield from (step for each in verdict.runtimes[:1] for step in each.recipe)
