"""From a file to a net with the changes that options ask for; and which files it may replace."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from netlang import files
from netlang.errors import Diagnostic, NetlangError, counted, error, one_of, spelt
from netlang.formats.opener import Opener, format_of, read_text
from netlang.ir.network import Network
from netlang.ir.words import QUOTED
from netlang.language import arguments, settings
from netlang.language.arguments import expectation, names
from netlang.language.builder import build
from netlang.language.formulas import Expectations
from netlang.language.library import Library, by_name
from netlang.language.statements import File, Findings
from netlang.options import FileOptions, GapOptions, NewOptions, ReadOptions
from netlang.progress import waiting

# From a file to a net, and the changes that options make to it before a command has it.


class ClaimRemark(Diagnostic):
    """What unrolling did to a claim, which concerns only the commands that read claims."""


class Loaded(NamedTuple):
    network: Network
    warnings: tuple[Diagnostic, ...] = ()  # what looked doubtful when it was read
    origin: files.Origin = files.Origin()

    def set(self, values: str | Mapping[str, Any]) -> "Loaded":
        return self._replace(network=settings.with_values(self.network, arguments.settings(values)))

    def expect(self, texts: Iterable[str]) -> "Loaded":
        maker, found = Expectations(self.network), list(self.network.expectations)
        for text in texts:
            found += maker.each(expectation(text))
        return self._replace(network=replace(self.network, expectations=tuple(found)))

    def fill(self, options: GapOptions) -> "Loaded":
        bias = None if options.bias is None else arguments.number(options.bias, spelt("bias"))
        network, remarks = settings.with_gaps_filled(self.network, options.activation, bias)
        return Loaded(network, self.warnings + remarks, self.origin)

    def unroll(self, steps: int) -> "Loaded":
        """A row must give every output, so a claim about a shorter sequence has no place there."""
        from netlang.ir.unrolling import unrolled

        kept, remarks = [], []
        for claim in self.network.expectations:
            about = f"this claim is about {counted(claim.steps, 'step')}"
            hint = f"{spelt('unroll', claim.steps)} takes it whole"
            if claim.inputs is not None and claim.steps < steps:
                message = f"{about}, so it is left out"
                remarks.append(ClaimRemark(message, claim.span, hint, severity="warning"))
                continue
            if claim.steps > steps:
                message = f"{about}, so it is cut after step {steps:,}"
                remarks.append(ClaimRemark(message, claim.span, hint, severity="note"))
            kept.append(claim)
        network = unrolled(replace(self.network, expectations=tuple(kept)), steps)
        # The file's net cannot be had back from the unrolled one, which so may not replace it.
        return Loaded(network, (*self.warnings, *remarks), self.origin._replace(own=None))


@waiting("reading")
def opened(opener: Opener, path: files.PathLike, options: ReadOptions) -> Loaded:
    """The net of a file, with the changes that the options ask for."""
    return chosen(opener.file(path, names(options.constant)), opener, options)


@waiting("reading")
def all_opened(opener: Opener, path: files.PathLike, options: FileOptions) -> list[Loaded]:
    findings, built = Findings(), []
    file, library = opener.file(path, names(options.constant)), Library(opener.used)
    library.check_calls(file.definitions, file)
    for definition in file.definitions:
        with findings.carrying_on():
            built.append(library.build(definition, file))
    findings.raise_errors()
    origin = _origin(file, opener)  # by now, every file that a net uses has been read
    return [Loaded(network, warnings, origin) for network, warnings in built]


def sketch(shape: str, options: NewOptions) -> Loaded:
    from netlang.language import sketches

    last = options.output_activation or options.activation
    return Loaded(*build(sketches.sketch(shape, options.activation, last)))


def chosen(file: File, opener: Opener, options: ReadOptions) -> Loaded:
    found, name = by_name(file), options.net
    if name is not None and name not in found:
        raise error(f"there is no net called '{name}' here", hint=one_of(name, list(found), "nets"))
    definition = file.definitions[-1] if name is None else found[name]
    library = Library(opener.used)
    library.check_calls([definition], file)
    network, warnings = library.build(definition, file)
    return adjusted(Loaded(network, warnings, _origin(file, opener)), options)


def _origin(file: File, opener: Opener) -> files.Origin:
    """A net from a text has no file of its own, but it may use some."""
    own = next((path for path in opener.paths if files.is_same(path, file.name)), None)
    return files.Origin(tuple(opener.paths), own=own)


def adjusted(net: Loaded, options: ReadOptions) -> Loaded:
    if options.set:
        net = net.set(options.set)
    if options.activation is not None or options.bias is not None:
        net = net.fill(options)
    later = []
    for text in [options.expect] if isinstance(options.expect, str) else options.expect:
        try:
            net = net.expect([text])
        except NetlangError:
            if options.unroll is None or expectation(text).steps:
                raise
            later.append(text)  # it may be about the unrolled net, as `s_2 = x_1 + x_2` is
    return net if options.unroll is None else net.unroll(options.unroll).expect(later)


# Of all the files that were read, a net may replace only its own, and only if nothing is lost.

SAVED = {".net": "net", ".yaml": "yaml", ".yml": "yaml", ".onnx": "onnx", ".py": "python"}
COMMENTS = {"net": re.compile(r"#|//|/\*"), "yaml": re.compile(r"(^|\s)#")}


def guard_saving(origin: files.Origin, path: files.PathLike, format: str | None) -> None:
    """Refuse to save a net where that would destroy work."""
    ending = SAVED.get(Path(path).suffix.lower())
    if ending and format in (None, ending) and origin.own and files.is_same(path, origin.own):
        origin.guard(path, _lost_by_rewriting(origin.own, ending))
    else:
        origin.guard(path)


def _lost_by_rewriting(path: Path, format: str) -> str | None:
    """What the file holds that a written net does not. It may have been edited since the load."""
    if format == "onnx":
        return "the model"
    try:
        source = files.read_source(path)
        if format_of(source) != format:
            return "the drawing"
        file = read_text(source)
    except NetlangError:
        return "the text"
    if len(file.definitions) > 1:
        return "all the nets"
    if file.uses:
        return "the parts"
    if COMMENTS[format].search(QUOTED.sub('""', source.text)):
        return "the comments"
    return None
