"""From a column of class names, or columns of numbers, to a target for each output."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from netlang.data.words import class_key, heading_key, in_digits, is_number, last_word, spaced
from netlang.engine.integers import Array
from netlang.errors import Diagnostic, NetlangError, counted, error, listing
from netlang.ir.network import Network, Neuron

Classes = dict[str, tuple[str, ...]]  # for each output, as `Look` has them


class Targets(NamedTuple):
    values: dict[str, Array]
    classes: Classes
    is_assumed: bool = False  # they went by their order

    def notes(self) -> list[Diagnostic]:
        account = [f"{name} is {words[-1]}" for name, words in self.classes.items()]
        return [Diagnostic(listing(account), severity="note")] if self.is_assumed else []


def of_numbers(network: Network, columns: Array, heading: str) -> Targets:
    outputs = network.outputs
    if columns.shape[1] == 1 and (columns == columns.round()).all():
        found, codes = np.unique(columns[:, 0], return_inverse=True)
        if len(outputs) > 1 or _are_classes(network.neuron(outputs[0]), set(found)):
            return _targets(network, [str(int(number)) for number in found], codes, heading)
    if columns.shape[1] != len(outputs):
        has, needs = counted(columns.shape[1], "target column"), counted(len(outputs), "output")
        hint = "give one column of classes, or one of numbers for each output"
        raise error(f"{has} for {needs}", hint=hint)
    return Targets(dict(zip(outputs, columns.T, strict=True)), {})


def _are_classes(output: Neuron, numbers: set[float]) -> bool:
    """Whether whole numbers name classes, as 7 and 8 do, or are what a lone output should give."""
    known, are_levels = output.look.classes, numbers <= {output.off, 1}
    if not known:
        is_bounded = output.activation is not None and output.activation.slope is None
        return is_bounded and len(numbers) == 2 and not are_levels
    # In a column that had apple and lemon, nothing says which of them 1 stands for.
    had_words = output.look.heading is not None and in_digits(known[-1]) != "1"
    return not are_levels or had_words or any(map(is_number, known))


def of_classes(network: Network, cells: Sequence[str], heading: str) -> Targets:
    keys = {cell: class_key(cell) for cell in dict.fromkeys(cells)}
    spellings = {key: normalize("NFC", cell.strip()) for cell, key in reversed(keys.items())}
    position = {key: i for i, key in enumerate(sorted(spellings))}
    codes = np.array([position[keys[cell]] for cell in cells])
    return _targets(network, [spellings[key] for key in position], codes, heading)


def _targets(network: Network, classes: list[str], codes: Array, heading: str) -> Targets:
    """`codes` has each row's place in `classes`."""
    outputs = list(map(network.neuron, network.outputs))
    if len(outputs) > 1:
        return _for_several(outputs, classes, codes)
    output = outputs[0]
    on = _class_named(output, classes, heading)
    is_assumed = on is None
    if on is None:
        _check_count(classes, 1)
        on = classes[1]
        # To a net that has its weights, 1 means on already.
        if not network.is_sketch and (classes[0] == "1" or on == str(output.off)):
            raise _either_way(output, classes)
    is_on = np.array([class_key(name) == class_key(on) for name in classes])
    values = {output.name: np.where(is_on[codes], 1.0, float(output.off))}
    off_then_on = tuple(sorted(classes, key=lambda name: name == on))
    return Targets(values, {output.name: off_then_on} if len(classes) == 2 else {}, is_assumed)


def _class_named(output: Neuron, classes: list[str], heading: str) -> str | None:
    """The class for which a lone output is on, if its classes, name, label or heading tell."""
    known, label = output.look.classes or (), output.look.words or ""
    if len(known) == 2:
        if strange := [name for name in classes if class_key(name) not in map(class_key, known)]:
            message = f"the net's classes are {listing(known)}, but the data has {listing(strange)}"
            raise error(message, hint=f"mend the data, or the classes of '{output.name}'")
        return known[1]
    if len(classes) > 2:
        return None
    owned = [name for name in classes if _owner(name, [output])]
    if len(owned) == 1:
        return owned[0]
    words = spaced(f"{output.name} {label} {heading}")  # such as is_sick
    mentioned = [c for c in classes if len(in_digits(c)) > 1 and spaced(c) in words]
    if re.search(r" (no|not|non|never|without) ", words) and mentioned:
        raise _either_way(output, classes)
    if len(mentioned) == 1 and not known:
        return mentioned[0]
    if known or (_words(output) and heading_key(label) != heading_key(heading)):
        if len(classes) == 2:
            raise _either_way(output, classes)
        return known[0] if known else label  # the data has only the other class
    return None


def _either_way(output: Neuron, classes: list[str]) -> NetlangError:
    message = f"'{output.look.words or output.name}' could be on for {listing(classes, last='or')}"
    pair = ", ".join(f'"{name}"' for name in classes)
    return error(message, hint=f"say which is off and which on: {output.name} [classes=[{pair}]]")


def _for_several(outputs: list[Neuron], classes: list[str], codes: Array) -> Targets:
    found = [_owner(name, outputs) for name in classes]
    owners = list(dict.fromkeys(filter(None, found)))
    is_assumed = len(owners) < len(classes)
    if is_assumed:
        _check_count(classes, len(outputs))
        # Numbered outputs take any classes in order, and bare names take numbered classes.
        are_numbered = all(re.fullmatch(r"[^\W\d]+_?[0-9]+", n.name) for n in outputs)
        have_an_order = are_numbered or all(map(is_number, classes))
        if owners or any(map(_words, outputs)) or not have_an_order:
            called = listing([(_words(n) or [n.name])[0] for n in outputs])
            message = (
                f"it is unclear which output is which of {listing(classes)}: they are {called}"
            )
            hint = f'give each output its class, as in {outputs[0].name} [classes=["{classes[0]}"]]'
            raise error(message, hint=hint)
        owners = [output.name for output in outputs]
    values = {output.name: np.full(len(codes), float(output.off)) for output in outputs}
    for code, owner in enumerate(owners):
        values[owner][codes == code] = 1
    named: Classes = {owner: (classes[code],) for code, owner in enumerate(owners)}
    return Targets(values, named, is_assumed)


def _check_count(classes: list[str], outputs: int) -> None:
    if len(classes) != max(2, outputs):
        message = f"the data has {counted(len(classes), 'class')} for {counted(outputs, 'output')}"
        hint = "give the net an output for each class"
        raise error(f"{message}: {listing(classes, 12)}", hint=hint)


def _words(output: Neuron) -> list[str]:
    """What the class for which it is on may be called, besides by its name. Maths is no class."""
    words = list(output.look.classes or ())[-1:]
    if output.look.words and output.look.words.count("$") < 2:
        words.append(output.look.words)
    return words


def _owner(name: str, outputs: list[Neuron]) -> str | None:
    """The output that is called as this class is, or as its last word, as in Iris-setosa."""
    called = {word: output.name for output in reversed(outputs) for word in _words(output)}
    for output in outputs:
        if len(outputs) > 1 or len(output.name) > 1:  # a lone y says nothing about a class Y
            called.setdefault(output.name, output.name)
    if name in called or is_number(name):
        return called.get(name)
    by_key = {heading_key(word): owner for word, owner in called.items() if heading_key(word)}
    return by_key.get(heading_key(name)) or by_key.get(heading_key(last_word(name)))
