"""The network's part of what is desired: routes and plugins, pointed at the drive's own copies."""

from collections.abc import Callable
from pathlib import Path

from reconciler import fixity
from reconciler.catalog.plugins import BringUp, PluginFolder
from reconciler.catalog.routes import Route
from reconciler.drive.cd import Cd
from reconciler.drive.folder import Drive
from reconciler.drive.originals import StoredInput
from reconciler.engine.resolve.sources import Source
from reconciler.errors import InvalidInput, Message
from reconciler.machine.values import Blueprint
from reconciler.manifest.spec import Spec
from reconciler.network.archive import formats
from reconciler.network.config import Config


class NetworkResolver:
    def __init__(self, spec: Spec, source: Source) -> None:
        self._spec, self._home, self._drive = spec, source.home, Drive.of(source.home, spec.name)
        self._routes = [route for treatment in spec.treatments for route in treatment.routes]
        paths = [path for route in self._routes if route.archive for path in route.archive.files]
        unchecked = (path for path in paths if path not in source.held)
        if unsound := [(path, problem) for path in unchecked if (problem := formats.problem_with(path))]:
            raise InvalidInput(*(Message(why, "name a WARC, ARC or WACZ file, or a folder", at) for at, why in unsound))
        self._held = {path: source.hold(path) for path in (*paths, *(plugin.folder for plugin in spec.plugins))}

    @property
    def stored_inputs(self) -> list[StoredInput]:
        return list(self._held.values())

    @property
    def key(self) -> str:
        """For the run key: all that decides what the guest is answered, by contents and not by path."""

        def contents(path: Path) -> Path:
            return Path(self._held[path].fixity)

        routes = [_relocated(route, contents).essence() for route in self._routes]
        return fixity.key(routes, [str(contents(plugin.folder)) for plugin in self._spec.plugins])

    def config(self, cd: Cd | None, blueprint: Blueprint) -> Config:
        def copy(path: Path) -> Path:
            held = self._held[path]
            return held.copy_on(self._drive) / ("" if held.tree.is_folder else held.name)

        # A plugin's steps name files of their own, which the gateway has no use for.
        manifests = [each.manifest.model_copy(update={"bring_up": BringUp()}) for each in self._spec.plugins]
        return Config(
            work=self._drive.path / "work",
            cache=self._home.archive_indexes,
            capture_budget=self._home.capture_budget,
            tls=self._spec.golden.tls,
            data_link={folder: stored.copy_on(self._drive) for folder, stored in (cd.contents if cd else ())},
            tether=("control" if blueprint.control_nic else "artwork") if blueprint.tcp else None,
            mailbox=blueprint.polls,
            routes=tuple(_relocated(route, copy) for route in self._routes),
            plugins=tuple(
                PluginFolder(manifest=manifest, folder=copy(each.folder))
                for manifest, each in zip(manifests, self._spec.plugins, strict=True)
            ),
        )


def _relocated(route: Route, place: Callable[[Path], Path]) -> Route:
    archive = route.archive and route.archive.model_copy(update={"files": tuple(map(place, route.archive.files))})
    return route.model_copy(update={"archive": archive})
