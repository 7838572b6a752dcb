"""What the acts must not lose, in states that are hard to bring about in a real guest. The drive is real."""

from unittest.mock import Mock

import pytest

from reconciler.engine.acts import switching
from reconciler.engine.site import Site
from reconciler.errors import HostError
from reconciler.machine.domain import Domain


@pytest.fixture
def site(studio, monkeypatch):
    monkeypatch.setattr(Site, "agent", Mock())
    site = studio.session.site("work")
    site.drive.path.mkdir(parents=True)
    return site


def test_hand_work_is_still_known_of_when_its_saved_memory_will_not_load(site, world, monkeypatch):
    world.off().machine(power="saved").seen(started_by_hand=True)
    monkeypatch.setattr(switching, "observe_machine", lambda _: world.have, raising=False)
    monkeypatch.setattr(Domain, "unpause", Mock(side_effect=HostError("no")))
    switching.wake(site)
    assert site.drive.journal.ledger().position.touched
