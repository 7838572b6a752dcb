"""What a player says of the work. The runner in the guest (`players/guest/play.py`) keeps it in a file."""

from pydantic import Field, ValidationError

from reconciler.catalog.players import STATUS, InUse
from reconciler.document.fields import Value
from reconciler.drive.facts import Played
from reconciler.guest.agent import Agent
from reconciler.guest.channel import Refused
from reconciler.guest.replies import RunStatus

MAX_ERRORS, MAX_TEXT = 5, 300


class Playback(Value):
    pid: int = 0
    """The runner's."""
    version: str = ""
    loaded: bool = False
    trouble: str | None = None
    """Why a work that has loaded is not playing now."""
    reached: float | None = Field(None, ge=0, allow_inf_nan=False)
    stated: float | None = Field(None, ge=0, allow_inf_nan=False)
    errors: tuple[str, ...] = ()

    def as_played_by(self, player: InUse) -> Played:
        return Played(
            player=player.id,
            name=player.name,
            version=self.version[:MAX_TEXT] or None,
            original=player.original,
            settings=player.settings,
            rate=self.reached,
            stated_rate=self.stated,
            errors=tuple(each[:MAX_TEXT] for each in self.errors[:MAX_ERRORS]),
        )


def read(agent: Agent, status: RunStatus | None) -> Playback:
    try:
        playback = Playback.model_validate_json(next(agent.read(STATUS), b""))
    except (Refused, ValidationError):  # the runner has not got so far
        return Playback()
    is_of_an_earlier_run = status and status.alive and all(each.pid != playback.pid for each in status.processes)
    return Playback() if is_of_an_earlier_run else playback
