"""Delayed edges: each leads from an earlier value of its source, and so closes no cycle."""

from netlang.builder.expand import Arrow, Draft
from netlang.builder.findings import Findings
from netlang.errors import Span
from netlang.ir.network import Delay, delayed_name
from netlang.ir.quoting import in_source
from netlang.maths.numbers import Number


def delayed(arrows: list[Arrow]) -> list[Arrow]:
    """With `s.delay1` in place of the source `s`, on each arrow that has `delay=1`."""
    return [
        arrow._replace(sources=tuple(delayed_name(name, _steps(arrow)) for name in arrow.sources))
        if _steps(arrow)
        else arrow
        for arrow in arrows
    ]


def delays(draft: Draft, nodes: tuple[str, ...], findings: Findings) -> tuple[Delay, ...]:
    """The earlier values that edges carry: the latest first, and then in the order of `nodes`."""
    position = {name: i for i, name in enumerate(nodes)}
    found: dict[str, Delay] = {}
    for arrow in filter(_steps, draft.arrows):
        for node in arrow.sources:
            span = arrow.given["delay"].span
            delay = Delay(node, _steps(arrow), _start(node, draft))
            if taken := position.keys() & {delay.name, delay.shown}:
                message = f"'{min(taken)}' is the name for an earlier value of '{node}'"
                findings.error(message, span, "rename the node that has it")
            found.setdefault(delay.name, delay)
    _unused_starts(draft, {delay.node for delay in found.values()}, findings)
    return tuple(sorted(found.values(), key=lambda delay: (delay.steps, position[delay.node])))


def places(arrows: list[Arrow]) -> dict[str, Span | None]:
    """The first arrow that carries each earlier value."""
    return {x: a.span for a in reversed(delayed(arrows)) if _steps(a) for x in a.sources}


def _steps(arrow: Arrow) -> int:
    steps = arrow.given["delay"].value if "delay" in arrow.given else 0
    return steps if isinstance(steps, int) else 0


def _start(node: str, draft: Draft) -> Number:
    start = draft.nodes.given(node).get("start")
    return start.value if start and isinstance(start.value, Number) else 0


def _unused_starts(draft: Draft, remembered: set[str], findings: Findings) -> None:
    """One that is given to a whole set is used if any of the set has a use for it."""
    starts = {name: own["start"] for name, own in draft.nodes.own.items() if "start" in own}
    settled = {start.span for name, start in starts.items() if name in remembered}
    for name, start in starts.items():
        if start.span not in settled:
            settled.add(start.span)
            hint = f"only a delayed edge reads it, as in: {in_source(name)} -> … [delay=1]"
            findings.warn(f"the start of '{name}' is never used", start.span, hint)
