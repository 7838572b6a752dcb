"""The model of a player: a free program that opens a work in place of the one that the work was made for."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field

from reconciler import probes
from reconciler.catalog import templates
from reconciler.catalog.extensions import Changes
from reconciler.catalog.goldens import Additions, Golden, GuestPath, Licence
from reconciler.catalog.parameters import read_schema, schema_flaws
from reconciler.document import fields
from reconciler.document.fields import Duration, Model, Name, Pattern, Phrase, Several, Text, Value, Version
from reconciler.document.reader import texts_in
from reconciler.document.validation import Problem, Problems, check
from reconciler.errors import suggest

FOLDER = "/opt/player"
"""In the guest."""
RUNNER, SIGNS, STATUS = f"{FOLDER}/play.py", f"{FOLDER}/signs.json", "/run/player/status.json"
PROVIDED = ("work", "entry", "args", "url", "media", "sheets")
"""Placeholders in the command, beside the settings."""
MAX_PROGRAM = 1 << 20

Expected = Literal["painting", "moving", "sound"]


class Opens(Model):
    extensions: Several[Phrase] = Field((), description="The endings of its entries, or none. Left out: any.")
    urls: bool = Field(False, description="It takes artwork.url, and an address as the entry.")
    runtimes: Several[Name] = Field((), description="The autopsy's runtimes for which `init` chooses it.")
    runtimes_with: dict[Name, Phrase] = Field({}, description="Those for which it does if the entry has this trait.")
    unless: dict[Pattern, Text] = Field({}, description="Traits of an entry that it cannot play, each with the reason.")


class Signs(Model):
    """How the player tells of the work. Each is a regular expression, tried on every line that is printed.

    The title of each window counts as a line too, after `window: `. A group `cause` is what is reported.
    """

    loaded: Several[Pattern] = Field(min_length=1, description="The work has loaded once all of these have come.")
    settles: Duration = Field(0, description="How long after that the player's own start-up can still show.")
    failed: Several[Pattern] = Field((), description="The work has failed, and the player is ended.")
    errors: Several[Pattern] = Field((), description="Worth reporting, though a healthy work may cause them.")
    rate: Pattern | None = Field(None, description="With a group `reached`, and `stated`: frames a second.")
    silence: Duration | None = Field(None, description="If no rate comes for this long, the work has hung.")
    noise: Several[Pattern] = Field((), description="Lines that say nothing of the work, and are dropped.")


class Usual(Model):
    """What `init` writes for an entry with some trait. A later one outweighs an earlier."""

    trait: Pattern = Field(description="Its groups can be used in the settings, as \\1.")
    settings: dict[str, Text] = Field({}, alias="with")
    expects: Several[Expected] = Field((), description="What the gate can then ask for too.")
    does_not_expect: Several[Expected] = ()


class Player(Changes):
    """A player."""

    version: Version
    id: Name
    name: Phrase = Field(description="Of the program itself.")
    original: Phrase = Field(description="What it stands in for.")
    differences: Several[Text] = Field(min_length=1, description="How a work in it may differ from the original.")
    licence: Licence
    opens: Opens
    base: Name = Field("linux-desktop", description="The golden that `init` and `base: auto` put it on.")
    prints_version: Phrase = Field(description="A shell command, run once when the player is installed.")
    programs: Several[Phrase] = Field((), description=f"Files beside this one, which each guest gets in {FOLDER}.")
    sources: Several[Phrase] = Field((), description="The same, but there already for the commands under `adds`.")
    files: dict[GuestPath, Text] = Field({}, description="Further files for each guest, with their text.")
    settings: Annotated[dict[str, Any], AfterValidator(read_schema)] = Field(
        {}, description="A JSON Schema for the manifest's `with`."
    )
    command: Several[Text] = Field(min_length=1, description="With {{ placeholders }}. No shell.")
    env: dict[str, Text] = {}
    signs: Signs
    starts_within: Duration = Field(120, description="The gate's `within`, where the manifest gives none.")
    expects: Several[Expected] = Field(("painting",), description="What `init` has the gate ask of any work in it.")
    usual: tuple[Usual, ...] = ()
    plays_cue_sheets: bool = Field(False, description="It is given each CD that has audio tracks, in {{ sheets }}.")

    def flaws(self, folder: Path) -> Iterator[Problem]:
        yield from super().flaws(folder)
        if in_schema := list(schema_flaws(self.settings, ("settings",))):
            yield from in_schema
            return
        names = [*self.settings.get("properties", {}), *PROVIDED]
        for at, text in texts_in({"command": list(self.command), "env": self.env}, ()):
            for name in (each for each in templates.PLACEHOLDER.findall(text) if each not in names):
                yield Problem(at, f'there is no setting "{name}"; {suggest(name, names)}')
        for index, usual in enumerate(self.usual):
            for value in usual.settings.values():
                try:
                    re.sub(usual.trait, value, "")
                except (re.error, IndexError) as error:
                    yield Problem(("usual", index, "with"), f'"{value}" does not fit its trait: {error}; correct it')
        if self.signs.rate and "(?P<reached>" not in self.signs.rate:
            yield Problem(("signs", "rate"), "signs.rate needs a group (?P<reached>...); add it")
        if self.signs.silence and not self.signs.rate:
            yield Problem(("signs", "silence"), "signs.silence is the wait for signs.rate; add that, or remove this")

    def completed(self, folder: Path, built_in: Path) -> Self:
        """With the text of its programs, and with what every player needs. This is what an artwork pins."""
        adds, openbox = self.adds or Additions(), probes.to_read(built_in / "guest/openbox.xml").read_text()
        sources = dict(_read(name, folder, built_in, "sources") for name in self.sources)
        shared = {
            "packages": (*adds.packages, "unclutter-xfixes"),
            "files": {"/root/.config/openbox/rc.xml": openbox} | sources | adds.files,
            "commands": (*adds.commands, f"mkdir -p {FOLDER} && ({self.prints_version}) > {FOLDER}/version"),
        }
        programs = dict(_read(name, folder, built_in, "programs") for name in ("guest/play.py", *self.programs))
        return self.model_copy(update={"adds": adds.model_copy(update=shared), "files": programs | self.files})

    def on(self, base: Golden) -> Golden:
        """The base, with this player installed."""
        golden = self.made_to(base, f"{base.id[:47]}-with-{self.id[:47]}")
        may_pass_on = base.licence.redistributable and self.licence.redistributable
        return golden.model_copy(update={"licence": base.licence.model_copy(update={"redistributable": may_pass_on})})

    def opens_file(self, path: str) -> bool:
        endings = tuple(each.lower() for each in self.opens.extensions)
        return not endings or path.lower().endswith(endings) or ("none" in endings and not Path(path).suffix)


class InUse(Value):
    """A player as one artwork uses it. Bundles and the last good version keep this."""

    id: str
    name: str
    original: str
    differences: tuple[str, ...]
    licence: Licence
    argv: tuple[str, ...]
    env: dict[str, str]
    settings: dict[str, str] = {}
    """For the record: those that the manifest gives, and the defaults of the others."""


class _Program(Model):
    shorthand = "path"
    path: fields.ExistingFile


def _read(name: str, folder: Path, built_in: Path, field: str) -> tuple[str, str]:
    """A program's path in the guest, and its text. One that is not in `folder` may be a built-in player's."""
    is_ours = probes.is_file(built_in / name) and not probes.exists(folder / name) and ".." not in Path(name).parts
    path = built_in / name if is_ours and not Path(name).is_absolute() else check(_Program, name, folder, (field,)).path
    if probes.to_read(path).stat().st_size > MAX_PROGRAM:
        raise Problems([Problem((field,), f"{name} is larger than the limit of 1MiB; make it a download or a tool")])
    try:
        return f"{FOLDER}/{path.name}", path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Problems([Problem((field,), f"{name} is not UTF-8 text; save it as that")]) from None
