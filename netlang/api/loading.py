"""The ways to get a net. Each makes statements, and hands them to the one builder."""

from collections.abc import Mapping, Sequence
from typing import Any

from netlang import files
from netlang.api.arguments import typed
from netlang.api.net import Net
from netlang.builder.builder import build
from netlang.builder.findings import Findings
from netlang.builder.library import Library, by_name
from netlang.builder.statements import File
from netlang.errors import error, one_of
from netlang.progress import waiting
from netlang.read import formats, options


@typed
def load(
    path: files.PathLike,
    *,
    net: str | None = None,
    set: str | Mapping[str, Any] | None = None,
    expect: str | Sequence[str] = (),
    activation: str | None = None,
    bias: Any = None,
    constant: str | Sequence[str] = (),
    root: files.PathLike | None = None,
) -> Net:
    """The last net of a file, or the one called `net`. No file outside `root` is read."""
    changes = {"set": set, "expect": expect, "activation": activation, "bias": bias}
    return opened(formats.Opener(root), path, net, constant, **changes)


@waiting("reading")
def opened(
    opener: formats.Opener,
    path: files.PathLike,
    net: str | None,
    constant: str | Sequence[str],
    **changes: Any,
) -> Net:
    """As `load`, for a caller who wants to know afterwards which files were read."""
    return adjusted(chosen(opener.file(path, options.names(constant)), net, opener), **changes)


@typed
def loads(
    text: str,
    *,
    format: str | None = None,
    net: str | None = None,
    constant: str | Sequence[str] = (),
    root: files.PathLike | None = None,
) -> Net:
    """As `load`, from a text. How it begins tells its format, unless `format` does."""
    file = formats.read_text(files.source("<text>", text), format, options.names(constant))
    return chosen(file, net, formats.Opener(root))


@typed
def load_all(path: files.PathLike, *, constant: str | Sequence[str] = ()) -> list[Net]:
    """Every net of a file."""
    return all_opened(formats.Opener(), path, constant)


@waiting("reading")
def all_opened(
    opener: formats.Opener, path: files.PathLike, constant: str | Sequence[str]
) -> list[Net]:
    """As `load_all`, for a caller who wants to know afterwards which files were read."""
    findings, nets = Findings(), []
    file, library = opener.file(path, options.names(constant)), Library(opener.used)
    library.check_calls(file.definitions, file)
    for definition in file.definitions:
        with findings.carrying_on():
            nets.append(Net(*library.build(definition, file)))
    findings.raise_errors()
    return nets


@typed
def new(
    shape: str | Sequence[int], *, activation: str = "sigmoid", output_activation: str | None = None
) -> Net:
    """A sketch with layers of these sizes, such as `"2-2-1"`."""
    from netlang.builder import dense

    shape = shape if isinstance(shape, str) else "-".join(map(str, shape))
    return Net(*build(dense.sketch(shape, activation, output_activation or activation)))


@typed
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
    from netlang.builder import dense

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


def chosen(file: File, name: str | None, opener: formats.Opener) -> Net:
    found = by_name(file)
    if name is not None and name not in found:
        raise error(f"there is no net called '{name}' here", hint=one_of(name, list(found), "nets"))
    definition = file.definitions[-1] if name is None else found[name]
    library = Library(opener.used)
    library.check_calls([definition], file)
    return Net(*library.build(definition, file))
