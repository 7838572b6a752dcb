"""A step as the engine holds it: placed, and with the files that it reads."""

from dataclasses import dataclass

from reconciler.catalog.steps import Step
from reconciler.drive.originals import Holding


@dataclass(frozen=True)
class Cargo:
    """Files on the data-link CD, and where they go in the guest."""

    folder: str
    holding: Holding
    to: str


@dataclass(frozen=True)
class Task:
    title: str
    """Such as `step 2 of open-world (run)`."""
    step: Step
    cargo: Cargo | None = None
    disc: Holding | None = None
    """What a swap puts in."""
