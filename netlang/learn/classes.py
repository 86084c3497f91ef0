"""From a column of class names, or columns of numbers, to a target for each output."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from netlang.errors import Diagnostic, counted, error, listing
from netlang.interpreter.arrays import Array
from netlang.ir.network import Network, Neuron
from netlang.read.data import heading_key


class Targets(NamedTuple):
    values: dict[str, Array]
    labels: dict[str, str]
    notes: tuple[Diagnostic, ...] = ()


def of_numbers(network: Network, columns: Array) -> Targets:
    outputs, first = network.outputs, network.neuron(network.outputs[0])
    are_whole = columns.shape[1] == 1 and bool((columns == columns.round()).all())
    if are_whole:  # such as the digits 0 to 9, or the classes 1 and 2 for a neuron of 0 and 1
        found, codes = np.unique(columns[:, 0], return_inverse=True)
        is_bounded = first.activation is not None and first.activation.slope is None
        if len(outputs) > 1 or (is_bounded and len(found) == 2 and {*found} != {first.off, 1}):
            return _targets(network, [str(int(number)) for number in found], codes)
    if columns.shape[1] != len(outputs):
        message = (
            f"{counted(columns.shape[1], 'target column')} for {counted(len(outputs), 'output')}"
        )
        raise error(message, hint="give one column of classes, or one of numbers for each output")
    return Targets(dict(zip(outputs, columns.T, strict=True)), {})


def of_classes(network: Network, cells: Sequence[str]) -> Targets:
    keys = {
        cell: unicodedata.normalize("NFKC", " ".join(cell.split())).casefold()
        for cell in dict.fromkeys(cells)
    }
    spellings = {key: cell.strip() for cell, key in reversed(keys.items())}
    position = {key: i for i, key in enumerate(sorted(spellings))}
    codes = np.array([position[keys[cell]] for cell in cells])
    return _targets(network, [spellings[key] for key in position], codes)


def _targets(network: Network, classes: list[str], codes: Array) -> Targets:
    neurons = list(map(network.neuron, network.outputs))
    owners = [_owner(name, neurons) for name in classes]
    if len(neurons) == 1:
        is_matched = len(classes) <= 2 and owners.count(None) == len(classes) - 1
        if (label := neurons[0].look.label) and not is_matched and not label.startswith("$"):
            if len(classes) == 2:
                hint = f"label '{neurons[0].name}' with the class for which it should be on"
                raise error(
                    f"the output is labelled '{label}', but the classes are {listing(classes)}",
                    hint=hint,
                )
            is_matched = len(classes) == 1  # the other class, for which it is off
    else:
        is_matched = None not in owners and len(set(owners)) == len(owners)
    if not is_matched:
        if len(classes) != max(2, len(neurons)):
            has, needs = counted(len(classes), "class"), counted(len(neurons), "output")
            message = f"the data has {has} for {needs}"
            raise error(
                f"{message}: {listing(classes, 12)}", hint="give the net an output for each class"
            )
        is_numbered = all(
            re.fullmatch(r"[^\W\d]+_?[0-9]+", n.name) and n.look.label is None for n in neurons
        )
        if len(neurons) > 1 and not is_numbered and not all(name.isdecimal() for name in classes):
            hint = "name or label each output after its class, or number them: y1, y2 …"
            raise error(f"it is unclear which output is which of {listing(classes)}", hint=hint)
        owners = [None, 0] if len(neurons) == 1 else list(range(len(neurons)))
    values = {neuron.name: np.full(len(codes), float(neuron.off)) for neuron in neurons}
    labels = {}
    for code, owner in enumerate(owners):
        if owner is not None:
            values[neurons[owner].name][codes == code] = 1
            labels[neurons[owner].name] = classes[code]
    account = listing([f"{name} is {word}" for name, word in labels.items()])
    return Targets(values, labels, (Diagnostic(account, severity="note"),) * (not is_matched))


def _owner(name: str, neurons: list[Neuron]) -> int | None:
    """The output that is called as this class is, or as its last word, as in Iris-setosa."""
    labels = [neuron.look.label for neuron in neurons]
    if name in labels or name.lstrip("-").isdecimal():
        return labels.index(name) if name in labels else None
    for key in map(heading_key, (name, re.split(r"[\s_.-]+(?=\D)", name)[-1])):
        for i, (neuron, label) in enumerate(zip(neurons, labels, strict=True)):
            # A lone output called y says nothing about a class called Y.
            is_telling = len(neurons) > 1 or len(key) > 1
            if key == heading_key(label or "") or (is_telling and key == heading_key(neuron.name)):
                return i
    return None
