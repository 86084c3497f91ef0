"""From a column of class names, or columns of numbers, to a target for each output."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from netlang.batch.arrays import Array
from netlang.data.words import class_key, heading_key, is_number, last_word
from netlang.errors import Diagnostic, counted, error, listing
from netlang.ir.network import Network, Neuron


class Targets(NamedTuple):
    values: dict[str, Array]
    classes: dict[str, tuple[str, ...]]  # as `Look` has them
    notes: tuple[Diagnostic, ...] = ()


def of_numbers(network: Network, columns: Array, heading: str) -> Targets:
    outputs, first = network.outputs, network.neuron(network.outputs[0])
    are_whole = columns.shape[1] == 1 and bool((columns == columns.round()).all())
    if are_whole:  # such as the digits 0 to 9, or the classes 1 and 2 for a neuron of 0 and 1
        found, codes = np.unique(columns[:, 0], return_inverse=True)
        is_bounded = first.activation is not None and first.activation.slope is None
        are_levels = {*found} <= {first.off, 1}
        if known := first.look.classes:
            are_classes = not are_levels or any(map(is_number, known))
        else:
            are_classes = is_bounded and len(found) == 2 and not are_levels
        if len(outputs) > 1 or are_classes:
            return _targets(network, [str(int(number)) for number in found], codes, heading)
    if columns.shape[1] != len(outputs):
        message = (
            f"{counted(columns.shape[1], 'target column')} for {counted(len(outputs), 'output')}"
        )
        raise error(message, hint="give one column of classes, or one of numbers for each output")
    return Targets(dict(zip(outputs, columns.T, strict=True)), {})


def of_classes(network: Network, cells: Sequence[str], heading: str) -> Targets:
    keys = {cell: class_key(cell) for cell in dict.fromkeys(cells)}
    spellings = {key: normalize("NFC", cell.strip()) for cell, key in reversed(keys.items())}
    position = {key: i for i, key in enumerate(sorted(spellings))}
    codes = np.array([position[keys[cell]] for cell in cells])
    return _targets(network, [spellings[key] for key in position], codes, heading)


def _targets(network: Network, classes: list[str], codes: Array, heading: str) -> Targets:
    neurons = list(map(network.neuron, network.outputs))
    if len(neurons) == 1:
        return _for_one(neurons[0], classes, codes, heading)
    owners = [_owner(name, neurons) for name in classes]
    is_matched = None not in owners and len(set(owners)) == len(owners)
    if not is_matched:
        _check_count(classes, len(neurons))
        if any(owner is not None for owner in owners) or not _go_in_order(classes, neurons):
            hint = "name or label each output after its class, or number them: y1, y2 …"
            raise error(f"it is unclear which output is which of {listing(classes)}", hint=hint)
        owners = [neuron.name for neuron in neurons]
    values = {neuron.name: np.full(len(codes), float(neuron.off)) for neuron in neurons}
    named: dict[str, tuple[str, ...]] = {}
    for code, owner in enumerate(map(str, owners)):
        values[owner][codes == code] = 1
        named[owner] = (classes[code],)
    return Targets(values, named, () if is_matched else _account(named))


def _for_one(neuron: Neuron, classes: list[str], codes: Array, heading: str) -> Targets:
    """A lone output is off for one class, and on for the other."""
    known, label = neuron.look.classes or (), neuron.look.label or ""
    owned = [name for name in classes if _owner(name, [neuron])]
    names_a_class = label and "$" not in label and heading_key(label) != heading_key(heading)
    is_assumed = False
    if len(known) == 2:
        keys = set(map(class_key, known))
        if strange := [name for name in classes if class_key(name) not in keys]:
            message = f"the net's classes are {listing(known)}, but the data has {listing(strange)}"
            raise error(message, hint=f"mend the data, or the classes of '{neuron.name}'")
        on = known[1]
    elif len(owned) == 1 and len(classes) <= 2:
        on = owned[0]
    elif (known or names_a_class) and len(classes) == 1:
        on = ""  # the data has only the other class
    else:
        _check_count(classes, 1)
        if known or names_a_class:
            called = known[0] if known else label
            message = f"the output is labelled '{called}', but the classes are {listing(classes)}"
            hint = f'say which is off and which on: {neuron.name} [classes=["{classes[0]}", '
            raise error(message, hint=f'{hint}"{classes[1]}"]]')
        on, is_assumed = classes[1], True
    is_on = np.array([class_key(name) == class_key(on) for name in classes])
    values = {neuron.name: np.where(is_on[codes], 1.0, float(neuron.off))}
    if len(known) == 2 or len(classes) == 1:
        return Targets(values, {})
    pair = {neuron.name: tuple(classes if is_on[1] else reversed(classes))}
    return Targets(values, pair, _account(pair) if is_assumed else ())


def _check_count(classes: list[str], outputs: int) -> None:
    if len(classes) != max(2, outputs):
        message = f"the data has {counted(len(classes), 'class')} for {counted(outputs, 'output')}"
        hint = "give the net an output for each class"
        raise error(f"{message}: {listing(classes, 12)}", hint=hint)


def _go_in_order(classes: list[str], neurons: list[Neuron]) -> bool:
    """Numbered outputs take any classes in order, and any outputs take numbered classes."""
    words = [word for neuron in neurons for word in _words(neuron) if "$" not in word]
    if all(map(is_number, classes)):
        return not any(map(is_number, words))
    return not words and all(re.fullmatch(r"[^\W\d]+_?[0-9]+", n.name) for n in neurons)


def _account(classes: dict[str, tuple[str, ...]]) -> tuple[Diagnostic, ...]:
    account = listing([f"{name} is {words[-1]}" for name, words in classes.items()])
    return (Diagnostic(account, severity="note"),)


def _words(neuron: Neuron) -> list[str]:
    """What the class for which it is on may be called, besides by its name."""
    words = [*(neuron.look.classes or ())[-1:], neuron.look.label]
    return [word for word in words if word]


def _owner(name: str, neurons: list[Neuron]) -> str | None:
    """The output that is called as this class is, or as its last word, as in Iris-setosa."""
    for neuron in neurons:
        if name in (neuron.name, *_words(neuron)) and (len(neurons) > 1 or name != neuron.name):
            return neuron.name
    if is_number(name):
        return None
    for key in filter(None, map(heading_key, (name, last_word(name)))):
        for neuron in neurons:
            # A lone output called y says nothing about a class called Y.
            is_telling = len(neurons) > 1 or len(key) > 1
            if key in map(heading_key, _words(neuron)):
                return neuron.name
            if is_telling and key == heading_key(neuron.name):
                return neuron.name
    return None
