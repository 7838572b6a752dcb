"""From what each member showed to what the bundle shows: each fact once, with a fair share for every member."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from reconciler.autopsy.dispatch import Examined
from reconciler.autopsy.extractors.registry import Signal
from reconciler.autopsy.fairness import fair_share
from reconciler.autopsy.probe import address_of
from reconciler.autopsy.verdict import Endpoint, Finding, Layer, Member
from reconciler.catalog.runtimes import Runtime

MAX_FINDINGS, MAX_ENDPOINTS, MAX_EVIDENCE = 5_000, 1_000, 3
ADDRESSES = ("url", "host")

Fact = tuple[str, Layer, str]


def member(examined: Examined) -> Member:
    specimen = examined.specimen
    return Member(
        path=specimen.path,
        size=specimen.size,
        format=examined.first("format"),
        runtimes=examined.runtimes,
        mac_type=specimen.mac_type,
        mac_creator=specimen.mac_creator,
        resource_fork=specimen.fork_size,
    )


def findings(members: Iterable[Examined], trace: list[str]) -> tuple[Finding, ...]:
    facts = _facts((each.path, signal) for each in members for signal in each.signals if signal.kind not in ADDRESSES)
    in_turn = fair_share(facts, lambda fact: facts[fact][0][0], len(facts))
    kept = fair_share(in_turn, lambda fact: fact[0], MAX_FINDINGS)
    if dropped := len(facts) - len(kept):
        trace.append(f"findings: {dropped} past {MAX_FINDINGS:,} were dropped, evenly by kind and by member")
    return tuple(
        Finding(kind=kind, layer=layer, summary=summary, evidence=_evidence(places), count=len(places))
        for (kind, layer, summary), places in ((fact, facts[fact]) for fact in sorted(kept))
    )


def endpoints(members: Iterable[Examined], runtimes: Iterable[Runtime], trace: list[str]) -> Iterator[Endpoint]:
    facts = _facts((each.path, signal) for each in members for signal in each.signals if signal.kind in ADDRESSES)
    in_turn = fair_share(facts, lambda fact: facts[fact][0][0], len(facts))
    kept = fair_share(in_turn, lambda fact: address_of(fact[2]).host, MAX_ENDPOINTS)
    if dropped := len(facts) - len(kept):
        trace.append(f"endpoints: {dropped} past {MAX_ENDPOINTS:,} were dropped, evenly by host and by member")
    for fact in kept:
        host, port, transport = address_of(text := fact[2])
        url, fragment = (text, None) if host and transport else (None, text)
        evidence = _evidence(facts[fact])
        yield Endpoint(host=host, port=port, transport=transport, url=url, fragment=fragment, evidence=evidence)
    for runtime in runtimes:
        for host, port, transport, purpose in ((e.host, e.port, e.transport, e.purpose) for e in runtime.endpoints):
            evidence = (f"{runtime.name} calls it for {purpose}",)
            yield Endpoint(host=host, port=port, transport=transport, runtime=runtime.id, evidence=evidence)


def _facts(seen: Iterable[tuple[str, Signal]]) -> dict[Fact, list[tuple[str, Signal]]]:
    facts = defaultdict[Fact, list[tuple[str, Signal]]](list)
    for place in seen:
        facts[place[1][:3]].append(place)
    return facts


def _evidence(places: Sequence[tuple[str, Signal]]) -> tuple[str, ...]:
    return tuple(signal.place_in(path) for path, signal in places[:MAX_EVIDENCE])
