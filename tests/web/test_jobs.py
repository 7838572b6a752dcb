import threading

import pytest

from reconciler import events
from reconciler.deadline import pause
from reconciler.errors import Busy, NotConverged
from reconciler.workbench.remote.jobs import MAX_RUNNING, Jobs


@pytest.fixture
def jobs():
    made = Jobs()
    yield made
    made.close()


def test_a_job_hears_its_own_events_and_each_of_them_once(jobs):
    go_on = threading.Event()

    def work():
        events.emit("progress", "work", "one")
        go_on.wait(60)
        events.emit("progress", "work", "two")
        return 7

    id = jobs.start("apply", "work", "me", work).id
    assert [each.message for each in jobs.follow(id, 60, after=0).events] == ["one"]
    events.emit("progress", "work", "the watcher's")
    go_on.set()
    assert jobs.follow(id, 60).result == 7
    assert [each.message for each in jobs.follow(id, after=1).events] == ["two"]


def test_cancelling_ends_a_wait_in_that_job_alone(jobs):
    one, other = (jobs.start("apply", name, "me", lambda: pause(600)).id for name in "ab")
    jobs.cancel(one)
    assert (jobs.follow(one, 60).state, jobs.follow(other).state) == ("cancelled", "running")


@pytest.mark.parametrize(("error", "code", "said"), [(NotConverged("no"), 1, "no"), (KeyError(), 3, "report it")])
def test_a_job_that_breaks_says_so(jobs, error, code, said):
    def work():
        raise error

    job = jobs.follow(jobs.start("apply", None, "me", work).id, 60)
    assert (job.state, job.error_code) == ("failed", code) and said in job.problems[0]


def test_only_so_many_run_at_once(jobs):
    with pytest.raises(Busy):
        for _ in range(MAX_RUNNING + 1):
            jobs.start("apply", None, "me", lambda: pause(600))
