"""One operation that a remote caller can ask for, and the checks that every call passes, by API or by MCP."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_type_hints

from pydantic import ValidationError

from reconciler.document.fields import NAME, NAME_IN_WORDS
from reconciler.errors import InvalidInput
from reconciler.workbench.remote import parameters, safeguards
from reconciler.workbench.remote.caller import Caller, Forbidden, Permission
from reconciler.workbench.remote.jobs import Job
from reconciler.workbench.remote.parameters import Arguments

Effect = Literal["reads", "adds", "alters", "steers"]
"""Adds: nothing that was there is lost. Alters: something may be. Steers: it is posted, and is no job."""


@dataclass(frozen=True)
class Operation:
    name: str
    """Its command's, with underscores."""
    function: Callable[..., Any]
    """It takes a caller or a session first."""
    effect: Effect
    summary: str = ""
    """Where the function's docstring would not do over the API."""
    needs: Permission | None = None
    only_people: str | None = None
    """Why no agent is offered it."""
    only_notes: bool = False
    """It only adds to the record, which an agent may do even where a person has the artwork."""

    @property
    def description(self) -> str:
        return self.summary or inspect.getdoc(self.function) or ""

    @property
    def is_job(self) -> bool:
        """Whatever changes an artwork may have to wait for it."""
        return self.effect in ("adds", "alters")

    @cached_property
    def arguments(self) -> type[Arguments]:
        return parameters.model_of(f"{self.name.title().replace('_', '')}Arguments", self.function)

    @cached_property
    def result(self) -> Any:
        return get_type_hints(self.function)["return"]

    def refusal(self, caller: Caller) -> str | None:
        if caller.read_only and self.effect != "reads":
            return f"{self.name} changes things, and this server is read-only"
        if caller.is_agent and self.only_people:
            return f"{self.name} is not for agents: {self.only_people}; ask a person"
        if self.needs and not caller.may(self.needs):
            return f"{self.name} is off; ask a person to start the server with `--allow {self.needs}`"
        return None

    def parse(self, given: Mapping[str, Any]) -> Arguments:
        try:
            return self.arguments.model_validate(given)
        except ValidationError as error:
            raise invalid(error.errors()) from None

    def call(self, caller: Caller, arguments: Arguments) -> Any:
        """The result; or, if it is a job, that job as it starts."""
        if refusal := self.refusal(caller):
            raise Forbidden(refusal)
        if (name := getattr(arguments, "name", None)) and caller.is_agent:
            caller.listing(name)  # so that a name is refused, or corrected, from its own workspace's alone
        caller = safeguards.guarded(caller, changes_things=self.is_job and not self.only_notes)
        first = caller if "caller" in inspect.signature(self.function).parameters else caller.session
        if not self.is_job:
            return self.function(first, **dict(arguments))
        names = [name] if name else getattr(arguments, "names", ())
        return start(caller, self.name, names, lambda: self.function(first, **dict(arguments)))


def start(caller: Caller, operation: str, names: Sequence[str], work: Callable[[], object]) -> Job[Any]:
    def run() -> object:
        try:
            return work()
        finally:
            for name in names:
                caller.recent_reports.forget(name)

    return caller.jobs.start(operation, names[0] if len(names) == 1 else None, caller.session.by, run)


def invalid(errors: Iterable[Mapping[str, Any]]) -> InvalidInput:
    """From pydantic's errors."""
    return InvalidInput(*(f"{'.'.join(map(str, each['loc'])) or 'the request'}: {_in_words(each)}" for each in errors))


def _in_words(error: Mapping[str, Any]) -> str:
    is_a_name = error.get("ctx", {}).get("pattern") == f"^{NAME}$"
    return f"must be a name of {NAME_IN_WORDS}, with no spaces" if is_a_name else str(error["msg"])
