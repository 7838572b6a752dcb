"""Describes what a work runs on, and how that may make it differ from the original."""

from collections.abc import Iterable, Mapping, Sequence

from reconciler.catalog.goldens import Golden
from reconciler.catalog.plugins import PluginFolder
from reconciler.catalog.tools import Tool
from reconciler.drive.facts import Played
from reconciler.machine.values import Build
from reconciler.manifest.spec import Treatment, caveats_of


def parts(
    golden: Golden, build: Build | None, played: Played | None, helpers: Iterable[Tool], versions: Mapping[str, str]
) -> dict[str, str]:
    found = {"System": f"{golden.os.name} ({golden.id})"}
    if build:
        plan = build.blueprint
        processors = f"{plan.cpus} {plan.cpu} processor{'s' * (plan.cpus > 1)}, by {build.accelerator}"
        found["Machine"] = f"{build.chipset}; {processors}; {plan.memory >> 20} MiB; {plan.video}; sound: {plan.sound}"
        if plan.speed:
            found["Speed"] = f"Held near that of a {plan.speed}"
        if plan.ports.serial or plan.ports.usb:
            found["Devices"] = str(plan.ports)
        found["The system's image"] = f"SHA-256 {plan.golden}"
    if played:
        found["Player"] = f"{played.name} {played.version or '(version unknown)'}, for {played.original}"
    if played and played.settings:
        found["The player's settings"] = "; ".join(f"{name}: {value}" for name, value in played.settings.items())
    return (
        found
        | {f"Helper {each.id}": f"{each.runtime.name} {each.runtime.version}" for each in helpers}
        | dict(versions)
    )


def caveats(golden: Golden, treatments: Sequence[Treatment], plugins: Iterable[PluginFolder]) -> list[str]:
    said = caveats_of(treatments) | {f"plugin {each.manifest.id}": each.manifest.caveats for each in plugins}
    return [
        "It runs on a virtual machine, whose speed, picture and sound are not those of the original hardware.",
        f"{golden.id}: {golden.status}",
        *(f"{who}: {text}" for who, texts in said.items() for text in texts),
    ]
