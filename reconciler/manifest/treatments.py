"""Turning a manifest's `helpers` and `techniques` into steps for one guest."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from reconciler.catalog import parameters, templates
from reconciler.catalog.goldens import Golden, Licence
from reconciler.catalog.shelves import Catalog
from reconciler.catalog.steps import Install, Step
from reconciler.catalog.techniques import Technique
from reconciler.catalog.tools import USUAL_FAMILIES, USUAL_INSTALLS, Runtime, Tool
from reconciler.document.checking import Problem, Problems, check
from reconciler.document.reading import Location
from reconciler.fixity import Digests
from reconciler.manifest.models import Helper, Manifest, Use
from reconciler.manifest.spec import Numbered, Spec, Treatment, entry_point, helper_file


def automatic_treatments(spec: Spec) -> list[Treatment]:
    """The diagnose techniques that run unasked, as far as they fit. They can read no file of the host's."""
    expansion = Expansion(spec.manifest, spec.path.parent, spec.catalog, Digests())
    asked = {each.technique.id for each in spec.treatments}
    for technique in spec.catalog.techniques:
        if technique.automatic and technique.id not in asked:
            expansion.add_technique(Use(use=technique.id), ())
    return [each for each in expansion.treatments if each.capabilities() <= spec.golden.capabilities]


class Expansion:
    """Gathers helpers and treatments, and every problem met on the way."""

    def __init__(self, manifest: Manifest, folder: Path, catalog: Catalog, digests: Digests) -> None:
        self._manifest, self._folder, self._catalog, self._digests = manifest, folder, catalog, digests
        self._golden: Golden = catalog.goldens.get(manifest.base)
        self.problems: list[Problem] = []
        self.helpers: dict[str, Tool] = {}
        self.treatments: list[Treatment] = []

    def add_helper(self, helper: Helper, at: Location) -> Tool | None:
        tool = self._described(helper) if helper.file else self._from_library(str(helper.id), at)
        if tool is None:
            return None
        if self.helpers.setdefault(tool.id, tool) != tool:
            self._report(at, f'two helpers are called "{tool.id}"; give this one another id')
        if self._golden.os.family not in tool.os:
            fit = f"is for {' or '.join(tool.os)}, and {self._golden.id} is {self._golden.os.name}"
            self._report(at, f'the helper "{tool.id}" {fit}; `reconcile tool list` shows the others')
        if tool.file and not tool.file.is_file():
            self._report(at, f'the helper "{tool.id}" is missing; put it at {tool.file} (source: {tool.source})')
        elif tool.file and (found := self._digests.file(tool.file)) != tool.sha256:
            self._report(
                (*at, "sha256"),
                f"{tool.file} has the SHA-256 {found}, not {tool.sha256}; get a good copy, or correct the hash",
            )
        return tool

    def add_technique(self, use: Use, at: Location) -> None:
        if unknown := self._catalog.techniques.unknown(use.use):
            return self._report((*at, "use"), unknown)
        technique = self._catalog.techniques.get(use.use)
        if misfit := technique.misfit(self._golden, self._manifest.artwork.parts):
            return self._report((*at, "use"), f"{use.use} {misfit}; see `reconcile technique list --for`")
        phase = use.phase or technique.phase[0]
        if phase not in technique.phase:
            return self._report((*at, "phase"), f"{use.use} is for {' or '.join(technique.phase)}; change it")
        try:
            values = parameters.bind(technique.parameters, use.values, self._folder, (*at, "with"))
        except Problems as found:
            self.problems += found.problems
            return None
        treatment = Treatment(technique, phase, tuple(self._steps(technique, values, at)))
        if any(each.step.supervise for each in treatment.steps) and (
            phase != "perform" or not self._manifest.artwork.entry
        ):
            self._report(at, "supervise needs a launched work: an artwork.entry, and `phase: perform`")
        return self.treatments.append(treatment)

    def _steps(self, technique: Technique, values: dict[str, Any], at: Location) -> Iterator[Numbered]:
        number = 0
        for data, folder, place, prefix in self._filled(technique, values, at):
            step = self._step(data, folder, place, prefix)
            if step and self._is_for_this_guest(step):
                number += 1
                yield Numbered(str(number), step)
                if step.install:
                    yield from self._install_steps(step.install, number, place)

    def _filled(
        self, technique: Technique, values: dict[str, Any], at: Location
    ) -> Iterator[tuple[Any, Path, Location, str]]:
        """Each step's data, the folder that its paths start at, and where to report its problems."""
        agent, entry = self._golden.agent, self._manifest.artwork.entry
        provided = {
            "work": agent and agent.work_folder,
            "entry": agent and entry and str(entry_point(self._golden, entry)),
        }
        for index, template in enumerate(technique.steps, 1):
            if name := templates.whole_placeholder(template):  # steps that the manifest itself gives
                given = values.get(name, [])
                for position, data in enumerate(given if isinstance(given, list) else [given]):
                    yield data, self._folder, (*at, "with", name, position), ""
            elif data := templates.fill_step(template, provided | values):
                folder = self._catalog.techniques.folder(technique.id)
                yield data, folder, (*at, "with"), f"with these values, step {index} of {technique.id}"

    def _install_steps(self, install: Install, number: int, at: Location) -> Iterator[Numbered]:
        tool = self.helpers.get(install.helper) or self.add_helper(Helper(id=install.helper), at)
        if tool is None:
            return
        if not tool.install:
            self._report(at, f'nothing says how "{tool.id}" installs; give it install steps with `reconcile tool add`')
        file = helper_file(self._golden, tool)
        values: Mapping[str, str] = {"file": str(file), "folder": str(file.parent)}
        for index, template in enumerate(tool.install, 1):
            if data := templates.fill_step(template, values):
                step = self._step(data, self._catalog.tools.folder(tool.id), at, f"step {index} of {tool.id}")
                if step and self._is_for_this_guest(step):
                    yield Numbered(f"{number}.{index}", step)

    def _step(self, data: Any, folder: Path, at: Location, origin: str) -> Step | None:
        """`origin` names a step that stands in a catalog's file and not at `at`."""
        try:
            return check(Step, data, folder, () if origin else at)
        except Problems as found:
            self.problems += (Problem(at, f"{origin}: {p.message}") if origin else p for p in found.problems)
            return None

    def _is_for_this_guest(self, step: Step) -> bool:
        return not step.os or self._golden.os.family in step.os

    def _from_library(self, id: str, at: Location) -> Tool | None:
        tools = self._catalog.tools
        if unknown := tools.unknown(id):
            if candidates := [tool.id for tool in self._catalog.candidates(id, self._golden.os.family)]:
                unknown = f'"{id}" is a runtime, not a tool; name one that supplies it: {", ".join(candidates)}'
            self._report(at, unknown)
            return None
        tool = tools.get(id)
        return tool.model_copy(update={"file": tools.folder(id) / tool.file}) if tool.file else tool

    def _described(self, helper: Helper) -> Tool:
        assert helper.file
        suffix = helper.file.suffix.lower()
        return Tool(
            version=1,
            id=helper.id or re.sub(r"[^A-Za-z0-9._-]+", "-", helper.file.stem).strip("._-")[:100] or "helper",
            runtime=Runtime(name=helper.file.name, version="unknown"),
            os=(USUAL_FAMILIES.get(suffix, self._golden.os.family),),
            licence=Licence(name="not recorded"),
            source="named in the manifest",
            file=helper.file,
            sha256=helper.sha256,
            install=USUAL_INSTALLS.get(suffix, ()),
        )

    def _report(self, at: Location, message: str) -> None:
        self.problems.append(Problem(at, message))
