"""The second pass: from arrows between sets to each neuron's own sources and weights."""

from typing import NamedTuple

from netlang.builder.attributes import look_of
from netlang.builder.expand import Arrow
from netlang.builder.findings import Findings
from netlang.builder.sets import Names
from netlang.builder.weights import weight_rows
from netlang.errors import Span
from netlang.ir.network import Look, Value


class Bundle(NamedTuple):
    """The edges that one arrow leads into one neuron."""

    sources: Names
    weights: tuple[Value, ...]
    look: Look
    span: Span | None


class Feed(NamedTuple):
    """All the edges into one neuron."""

    sources: Names
    weights: tuple[Value, ...]
    edge_looks: tuple[Look, ...]


Bundles = dict[str, list[Bundle]]  # by the neuron that they lead into


def wire(arrows: list[Arrow], findings: Findings) -> Bundles:
    bundles: Bundles = {}
    for sources, targets, given, span in arrows:
        look, rows = look_of(given), weight_rows(given, len(sources), len(targets), findings)
        for target, row in zip(targets, rows, strict=True):
            bundles.setdefault(target, []).append(Bundle(sources, row, look, span))
    return bundles


def feeds(inputs: Names, neurons: Names, bundles: Bundles, findings: Findings) -> dict[str, Feed]:
    """Each neuron's edges in the order of their sources, whatever order they were written in."""
    position = {name: i for i, name in enumerate(inputs + neurons)}
    sortings: dict[tuple[int, ...], tuple[Names, list[int]]] = {}
    found = {}
    for neuron in neurons:
        own = bundles.get(neuron, [])
        key = tuple(id(bundle.sources) for bundle in own)  # one for a whole dense layer
        if key not in sortings:
            written = [source for bundle in own for source in bundle.sources]
            if len(set(written)) < len(written):
                _report_repeats(neuron, own, findings)
            order = sorted(range(len(written)), key=lambda i: position[written[i]])
            sources = tuple(written[i] for i in order)
            is_as_written = len(own) == 1 and sources == own[0].sources
            sortings[key] = own[0].sources if is_as_written else sources, order
        found[neuron] = _feed(own, *sortings[key])
    return found


def _feed(bundles: list[Bundle], sources: Names, order: list[int]) -> Feed:
    edge_looks: tuple[Look, ...] = ()
    if any(bundle.look != Look() for bundle in bundles):
        written = [bundle.look for bundle in bundles for _ in bundle.sources]
        edge_looks = tuple(written[i] for i in order)
    if len(bundles) == 1 and bundles[0].sources is sources:  # as written, so nothing is copied
        return Feed(sources, bundles[0].weights, edge_looks)
    weights = [weight for bundle in bundles for weight in bundle.weights]
    return Feed(sources, tuple(weights[i] for i in order), edge_looks)


def _report_repeats(target: str, bundles: list[Bundle], findings: Findings) -> None:
    seen: dict[str, Span | None] = {}
    for bundle in bundles:
        if repeated := next((source for source in bundle.sources if source in seen), None):
            findings.twice(f"the edge {repeated} -> {target}", bundle.span, seen[repeated])
        seen.update(dict.fromkeys(bundle.sources, bundle.span))
