import time

import pytest

from tests.studio import kinds


def test_further_artworks_start_without_a_boot_with_the_right_clock_and_randomness_of_their_own(studio, bench):
    studio.apply(bench())
    seen = []
    for name in ("one", "two"):
        assert kinds(studio.apply(studio.manifest(name))) == ["warm-clone", "launch"]
        date, noise, disc = studio.shell(
            name, "date +%s; head -c8 /dev/urandom | od -An -tx8; wc -c </dev/sr0 || echo"
        ).split("\n")[:3]
        assert abs(int(date) - time.time()) < 10 and disc == "", "nor has it the first artwork's CD"
        seen.append(noise)
    assert seen[0] != seen[1]

    assert kinds(studio.report("plan", studio.manifest("cold", machine={"warm_clone": False})))[0] == "clone"
    studio.env["RECONCILE_WARM_CLONES"] = "off"
    assert kinds(studio.report("plan", studio.manifest("cold")))[0] == "clone"


@pytest.mark.full
def test_a_damaged_booted_state_is_replaced_by_a_boot(studio, bench):
    studio.apply(bench())
    for disk in studio.home.glob("cache/booted/*/system.qcow2"):
        disk.write_bytes(b"rotten")
    assert kinds(studio.apply(studio.manifest("one")))[:4] == ["warm-clone", "clone", "define", "boot"]
    assert kinds(studio.apply(studio.manifest("two")))[0] == "warm-clone"
