"""Keeps a checkout in the home on a remote branch. Fetching changes no file of it; the watcher says when to move on."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath

from reconciler import events, files, fixity, programs
from reconciler.deadline import Deadline, ended_by
from reconciler.errors import HostError, InvalidInput
from reconciler.home import Home

FETCHED = "refs/fetched"
PATIENCE, AGAIN = 1800, 900
NO_QUESTIONS = {"GIT_TERMINAL_PROMPT": "0", "GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "120"}


class Branch:
    def __init__(self, home: Home, url: str, name: str | None, path: str, every: float) -> None:
        if (inside := PurePosixPath(path)).is_absolute() or ".." in inside.parts:
            raise InvalidInput(f"--path {path}: must be a folder in the repository, such as manifests")
        if not url.strip() or (name is not None and not re.fullmatch(r"[^-+\s:*^~][^\s:*^~]*", name)):
            raise InvalidInput("--git needs a repository's address or path, and --branch a branch's name")
        # As git tells an address from a path. The disk is not asked, since a share may be away.
        self._url = url if re.match(r"[^/]*:", url) else os.path.abspath(url)  # noqa: PTH100
        self._name, self._inside, self._every = name, inside, every
        self.title = _without_passwords(self._url) + (f" ({name})" if name else "")
        self.root = home.path / "branches" / fixity.key(_without_passwords(self._url))[:12]
        self.folder = self.root / inside
        self.commit: str | None = None
        self.offered: str | None = None
        """The newest commit that can be used."""
        self._refused: tuple[str, str, Deadline] | None = None
        """A commit that could not be checked out, why, and the time until it is tried again."""

    @contextmanager
    def followed(self, stopping: threading.Event, tell: Callable[[str | None, str | None], None]) -> Iterator[None]:
        """It starts on a whole checkout, even if the last watcher was killed half way. `tell` hears of each look."""

        def keep_looking() -> None:
            with suppress(KeyboardInterrupt), ended_by(stopping):
                while True:
                    problem = self._look()
                    tell(self.commit, problem)
                    if stopping.wait(self._every):
                        return

        with files.locked(self.root.with_suffix(".lock"), wait=self._refuse_to_share):
            self._prepare()
            threading.Thread(target=keep_looking, daemon=True).start()
            yield

    def move_on(self) -> str | None:
        """To the commit that is offered. If it cannot be checked out, stay at the last one and say why."""
        offered = str(self.offered)
        try:
            self._check_out(offered)
        except HostError as error:
            if self.commit is None:
                raise
            self.offered = self.commit
            self._check_out(self.commit)
            self._refused = offered, f"commit {offered[:12]} cannot be checked out: {error}", Deadline(AGAIN)
            return self._refused[1]
        return None

    def _prepare(self) -> None:
        for stale in (self.root / ".git").glob("**/*.lock"):
            stale.unlink()
        self._drop_if_damaged()
        programs.run("git", "init", "--quiet", self.root)
        with suppress(HostError):  # there is no commit yet
            self.offered = self._git("rev-parse", "--verify", "HEAD")
        if not (self.offered and self._has_manifests(self.offered)):
            self.offered = None
            if problem := self._look():
                raise InvalidInput(f"{problem}; check --git, --branch and --path")
        self.move_on()

    def _drop_if_damaged(self) -> None:
        """As by a power cut. While the remote is away the copy stays, since it may still do to start on."""
        try:
            if (self.root / ".git").exists():
                self._git("fsck", "--connectivity-only", "--no-dangling", "--no-progress")
        except HostError:
            with suppress(HostError):
                programs.run("git", "-C", "/", "ls-remote", "--", self._url, "HEAD", env=NO_QUESTIONS, timeout=PATIENCE)
                events.emit("warning", "git", f"the copy of {self.title} is damaged, and is fetched anew")
                files.remove(self.root / ".git")

    def _look(self) -> str | None:
        """Fetch, and say what is wrong, if anything."""
        try:
            source = f"refs/heads/{self._name}" if self._name else "HEAD"
            self._git("fetch", "--quiet", "--no-tags", "--", self._url, f"+{source}:{FETCHED}")
            newest = self._git("rev-parse", "--verify", FETCHED)
            if not self._has_manifests(newest):
                return f"commit {newest[:12]} of {self.title} has no manifest in {self._inside}/"
        except (HostError, OSError) as error:
            return f"{self.title} cannot be fetched: {' '.join(_without_passwords(str(error)).split())}"
        if self._refused and self._refused[0] == newest and self._refused[2].remaining:
            return self._refused[1]
        self.offered = newest
        return None

    def _has_manifests(self, commit: str) -> bool:
        names = self._git("ls-tree", "-z", "--name-only", commit, "--", f"{self._inside}/").split("\0")
        return any(re.fullmatch(r"(?i)[^.].*\.ya?ml", PurePosixPath(each).name) for each in names)

    def _check_out(self, commit: str) -> None:
        self._git("checkout", "--quiet", "--force", "--detach", commit)
        self._git("clean", "--quiet", "-ffdx")
        self.commit = commit

    def _git(self, *arguments: str) -> str:
        settings = ("--git-dir=.git", "-c", "gc.autoDetach=false", "-c", "core.fsync=all", "--literal-pathspecs")
        return programs.run("git", "-C", self.root, *settings, *arguments, env=NO_QUESTIONS, timeout=PATIENCE).strip()

    def _refuse_to_share(self) -> Iterator[None]:
        raise InvalidInput(f"another watcher in this home follows {self.title}; stop it, or give this one its own home")


def _without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/@\s]*@", "", text)
