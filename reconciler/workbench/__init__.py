"""The operations that every front end offers, written once. Each takes a `Session` and returns values.

A module here is imported when it is first used, as in `workbench.guests.push(...)`, so that no command waits for what
only another needs.
"""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reconciler.workbench import agents, apply, archives, autopsies, bundles, catalogs, doctor, gate  # isort: skip
    from reconciler.workbench import goldens, guests, kept, machines, network, outputs, records, reports  # isort: skip
    from reconciler.workbench import backups, collection, condition, gallery, loans, names, opening  # isort: skip
    from reconciler.workbench import audits, learning, savepoints, screens, session, space, speaker  # isort: skip
else:

    def __getattr__(name: str) -> ModuleType:
        if not find_spec(f"{__name__}.{name}"):
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")
