import threading

import pytest

from reconciler import deadline, events
from reconciler.deadline import pause
from reconciler.errors import Busy, NotConverged
from reconciler.workbench.apply import for_each
from reconciler.workbench.remote.jobs import MAX_EVENTS, MAX_RUNNING, Jobs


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


def test_a_job_for_several_works_hears_each_and_is_cancelled_alone(jobs, studio):
    both = threading.Barrier(3, timeout=60)

    def one(context):
        context.warn("its visitor data was not saved")
        both.wait()
        pause(600)

    id = jobs.start("close", None, "me", lambda: for_each([studio.session.context(n) for n in "ab"], one, 2)).id
    both.wait()
    jobs.cancel(id)
    job = jobs.follow(id, 60)
    assert (job.state, sorted(each.subject for each in job.events)) == ("cancelled", ["a", "b"])
    assert not deadline.interrupted.is_set()


def test_much_progress_does_not_push_a_warning_out(jobs):
    def work():
        for event in ["warning", *["progress"] * MAX_EVENTS]:
            events.emit(event, "work", "said")

    heard = jobs.follow(jobs.start("backup", None, "me", work).id, 60).events
    assert [each.number for each in heard] == [1, *range(3, MAX_EVENTS + 2)]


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
