"""Tries `gate.responds`: gives the work some input, and judges what follows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reconciler.deadline import Deadline
from reconciler.engine.execute.undoing import undone_afterwards
from reconciler.engine.execute.watching import Watch
from reconciler.gate import sighting
from reconciler.gate.checks import Standard
from reconciler.gate.trial import TrialResult
from reconciler.manifest.expectations import Response
from reconciler.screen.pixels import Region
from reconciler.steps.bench import Bench, StepFailed
from reconciler.steps.runner import carry_out
from reconciler.steps.task import Task

UNPROMPTED = 3
"""Seconds for which the work is watched before each input, in case the result is there without it."""
PROVES_NOTHING = "it proves nothing, since its `then` is true without the input; ask for what only that brings about"


@dataclass(frozen=True)
class Input:
    watch: Watch
    bench: Bench
    changing: tuple[Region, ...]
    """The regions of the screen that change by themselves."""

    def try_all(self, responses: Sequence[Response]) -> list[TrialResult]:
        """One after another, up to the first that fails, in a machine that is put back afterwards."""
        watch, results = self.watch, list[TrialResult]()
        with undone_afterwards(watch.context, watch.want, watch.run, "try gate.responds") as go_back:
            clock, first_took = Deadline(0), 0.0
            for index, response in enumerate(responses):
                watch.context.report_progress(f"trying gate.responds[{index}]")
                results.append(_as_entry(index, self.try_one(response)))
                if results[-1].reasons:
                    return results
                first_took = first_took or clock.elapsed
            # A work that is deaf, but that moves on by itself after a while, would have got this far.
            if results[0].right_since > UNPROMPTED:
                go_back()
                if unprompted := self.without_input(responses[0], first_took + UNPROMPTED):
                    return [_as_entry(0, unprompted)]
        return results

    def try_one(self, response: Response) -> TrialResult:
        if unprompted := self.without_input(response, UNPROMPTED):
            return unprompted
        moves = any(step.click or step.point or step.drag for step in response.do)
        standard = replace(self._standard(response), pointer_moved=moves)
        doing: list[float] = []
        try:
            found = self.watch.judged(sighting.judge, standard, after=lambda: doing.append(self._do(response)))
            return replace(found, right_since=doing[0] + found.last.at + found.last.lost)
        except StepFailed as failure:
            last = self.watch.sampler(response.then).glance()
            return TrialResult((str(failure),), last, last.frame)

    def without_input(self, response: Response, seconds: float) -> TrialResult | None:
        """What speaks against the entry, if its result comes by itself."""
        standard = self._standard(response)
        standard = replace(standard, gate=standard.gate.model_copy(update={"within": seconds}))
        found = self.watch.judged(sighting.judge, standard)
        if found.is_undecided:
            return found
        return None if found.reasons else replace(found, reasons=(PROVES_NOTHING,))

    def _standard(self, response: Response) -> Standard:
        return replace(self.watch.standard(response.then), before=self.bench.console.frame(), changing=self.changing)

    def _do(self, response: Response) -> float:
        """Returns the seconds that it took, in which the work may have moved on by itself."""
        clock = Deadline(0)
        for number, step in enumerate(response.do, 1):
            carry_out(self.bench, Task(f"step {number} ({step.name or step.word})", step))
        return clock.elapsed


def _as_entry(index: int, result: TrialResult) -> TrialResult:
    named = tuple(f"gate.responds[{index}]: {each}" for each in result.reasons)
    return result if result.is_undecided else replace(result, reasons=named)
