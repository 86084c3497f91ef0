"""The ways to get a net. Each makes statements, and hands them to the one builder."""

from collections.abc import Mapping, Sequence
from typing import Any

from netlang import files
from netlang.api.net import Net
from netlang.build.builder import build
from netlang.build.findings import Findings
from netlang.build.statements import Definition
from netlang.errors import error, one_of
from netlang.read import formats


def load(
    path: files.PathLike,
    *,
    net: str | None = None,
    set: str | Mapping[str, Any] | None = None,
    expect: str | Sequence[str] = (),
    activation: str | None = None,
    bias: Any = None,
) -> Net:
    """The last net of a file, or the one called `net`. The other options are those of `Net`."""
    loaded = _chosen(formats.definitions(files.read_source(path)), net)
    return adjusted(loaded, set, expect, activation, bias)


def loads(text: str, *, format: str | None = None, net: str | None = None) -> Net:
    """As `load`, from a text. How it begins tells its format, unless `format` does."""
    return _chosen(formats.definitions(files.source("<text>", text), format), net)


def load_all(path: files.PathLike) -> list[Net]:
    """Every net of a file."""
    findings, nets = Findings(), []
    for definition in _by_name(formats.definitions(files.read_source(path))).values():
        with findings.carrying_on():
            nets.append(Net(*build(definition)))
    findings.raise_errors()
    return nets


def new(shape: str, *, activation: str = "sigmoid", output_activation: str | None = None) -> Net:
    """A sketch with layers of these sizes, such as `"2-2-1"`."""
    from netlang.build import dense

    return Net(*build(dense.sketch(shape, activation, output_activation or activation)))


def from_layers(
    weights: Sequence[Any],
    biases: Sequence[Any] | None,
    activations: str | Sequence[str],
    *,
    transpose: bool = False,
    name: str = "model",
) -> Net:
    """A net from arrays, one of each for every layer.

    A weight matrix has one row per neuron, as in PyTorch. With `transpose` it has one per
    source, as in scikit-learn and Keras.
    """
    from netlang.build import dense

    return Net(*build(dense.from_arrays(weights, biases, activations, transpose, name)))


def adjusted(
    net: Net,
    set: str | Mapping[str, Any] | None,
    expect: str | Sequence[str],
    activation: str | None,
    bias: Any,
) -> Net:
    if set:
        net = net.set(set)
    if activation is not None or bias is not None:
        net = net.fill(activation=activation, bias=bias)
    return net.expect(*([expect] if isinstance(expect, str) else expect)) if expect else net


def _by_name(definitions: list[Definition]) -> dict[str, Definition]:
    findings, found = Findings(), dict[str, Definition]()
    for definition in definitions:
        name, span = definition.name
        if found.setdefault(name, definition) is not definition:
            findings.twice(f"the net '{name}'", span, found[name].name.span)
    findings.raise_errors()
    return found


def _chosen(definitions: list[Definition], name: str | None) -> Net:
    found = _by_name(definitions)
    if name is not None and name not in found:
        raise error(f"there is no net called '{name}' here", hint=one_of(name, list(found), "nets"))
    return Net(*build(definitions[-1] if name is None else found[name]))
