"""Turning `artwork.player` into a golden, steps and a command, so that the planner never sees a player."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from reconciler.catalog import parameters, templates
from reconciler.catalog.goldens import Golden
from reconciler.catalog.players import RUNNER, SIGNS, InUse, Player
from reconciler.catalog.shelves import Catalog
from reconciler.catalog.steps import Copy, Step, Write
from reconciler.document.validation import Problem, Problems
from reconciler.manifest.acquisition import AudioDisc
from reconciler.manifest.models import Artwork, Manifest
from reconciler.manifest.spec import Numbered, Treatment, entry_point

AT = ("artwork", "player")
HOLDS = 10.0
DISCS = "/opt/discs"


@dataclass(frozen=True)
class PlayerSetup:
    player: Player
    golden: Golden
    """The manifest's base, with the player installed."""

    @classmethod
    def of(cls, id: str, base: Golden, catalog: Catalog) -> "PlayerSetup":
        if unknown := catalog.players.unknown(id):
            raise Problems([Problem((*AT, "use"), f"{unknown} (players: {', '.join(catalog.players.ids())})")])
        player = catalog.players.get(id)
        if player.misfit(base) or not base.agent:
            fitting = ", ".join(each.id for each in catalog.goldens if each.agent and not player.misfit(each))
            raise Problems([Problem(AT, f"the player {id} cannot be installed on {base.id}; set base to {fitting}")])
        try:
            return cls(player, player.on(base))
        except Problems as found:
            raise Problems(Problem(AT, f"in the player {id}, {each.message}") for each in found.problems) from None

    def misfits(self, artwork: Artwork, catalog: Catalog) -> Iterator[Problem]:
        player, entry = self.player, artwork.entry
        if entry is None:
            yield Problem(AT, f"the player {player.id} has nothing to open; name a file of the work as artwork.entry")
        elif (artwork.url or entry.is_url) and not player.opens.urls:
            others = ", ".join(each.id for each in catalog.players.sound() if each.opens.urls)
            at = ("artwork", "url" if artwork.url else "entry")
            yield Problem(at, f"the player {player.id} opens no address; remove it, or choose from {others}")
        elif not (entry.is_url or entry.is_undecided or player.opens_file(entry.path)):
            others = ", ".join(each.id for each in catalog.players.sound() if each.opens_file(entry.path))
            opens = f"opens {', '.join(player.opens.extensions)}"
            cure = f"name another entry, or choose from {others}" if others else "name another entry"
            yield Problem(AT, f'the player {player.id} {opens}, and not "{entry.path}"; {cure}')

    def treatment(self, artwork: Artwork, folder: Path, discs: Sequence[AudioDisc]) -> Treatment:
        """The steps that write the player's programs into the guest, and the command that they are for."""
        player, agent, entry = self.player, self.golden.agent, artwork.entry
        assert agent and entry and artwork.player
        help = f"player show {player.id}"
        values = parameters.bind(player.settings, artwork.player.values, folder, (*AT, "with"), help)
        settings = {name: _in_words(value) for name, value in values.items() if value not in (None, "", [])}
        sheets = {f"{DISCS}/{number}/disc.cue": disc for number, disc in enumerate(discs, 1)}
        values |= {
            "sheets": list(sheets),
            "work": agent.work_folder,
            "entry": entry.path if entry.is_url else str(entry_point(self.golden, entry)),
            "args": list(entry.args),
            "media": [medium.kind for medium in artwork.media],
            "url": artwork.url if artwork.source else None,
        }
        words = [word for word in templates.fill(list(player.command), values) if word is not None]
        if not all(isinstance(word, str) for word in words):
            raise Problems([Problem((*AT, "with"), f"the command of {player.id} can take no mapping; give it text")])
        env = {name: templates.fill_text(text, values) for name, text in player.env.items()}
        about = player.model_dump(include={"id", "name", "original", "differences", "licence"})
        files = player.files | {SIGNS: json.dumps(dict(player.signs))}
        steps = [Step(write=Write(path=path, text=text)) for path, text in files.items()]
        for path, disc in sheets.items():
            copies = (Copy(file=file, to=path.replace("disc.cue", name)) for name, file in disc.files.items())
            steps += [
                Step(write=Write(path=path, text=disc.sheet)),
                *(Step.model_validate({"copy": each}) for each in copies),
            ]
        return Treatment(
            f"player {player.id}",
            "prepare",
            tuple(Numbered(str(number), step) for number, step in enumerate(steps, 1)),
            player=InUse(argv=("python3", "-S", RUNNER, values["entry"], *words), env=env, settings=settings, **about),
        )

    def with_more_time(self, manifest: Manifest) -> Manifest:
        """Under emulation a player starts slowly, and a work's first seconds can take several times as long."""
        if (gate := manifest.gate) is None:
            return manifest
        usual = {"within": self.player.starts_within, "holds": HOLDS}
        unsaid = {name: seconds for name, seconds in usual.items() if name not in gate.model_fields_set}
        gate = gate.model_copy(update=unsaid)
        if gate.at_start and "within" not in gate.at_start.model_fields_set:
            gate = gate.model_copy(update={"at_start": gate.at_start.model_copy(update={"within": usual["within"]})})
        return manifest.model_copy(update={"gate": gate})


def _in_words(setting: object) -> str:
    return ", ".join(map(_in_words, setting)) if isinstance(setting, list) else str(setting)
