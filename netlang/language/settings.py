"""A built net's numbers by name, and changes to it: `--set`, `--activation` and `--bias`."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice, zip_longest

from netlang import limits
from netlang.errors import NetlangError, did_you_mean, error, listing, spelt
from netlang.ir.complete import setting_of
from netlang.ir.network import Network, Neuron, Parameter, Slot, Value, negate
from netlang.ir.words import OWN_NUMBERS, in_option, unquoted
from netlang.language.arrays import require_shape
from netlang.language.attributes import needs_layer
from netlang.language.builder import Built
from netlang.language.formulas import Functions
from netlang.language.statements import Findings, plain_name
from netlang.maths.formula import Tensor
from netlang.maths.numbers import Number


def value_of(network: Network, name: str) -> Number | Tensor | None:
    if entry := _array_or_entry(network, str(name)):
        tensor, place = _tensor(network, entry[0]), entry[1]
        if not tensor.is_known:
            return None
        return tensor if place is None else tensor.entries[place]
    found, is_threshold = parameter(network, str(name))
    if isinstance(found, str):
        return network.named.get(found)
    slots = dict(network.neuron(found.neuron).slots())
    if found not in slots:
        hint = "only its named numbers can be read"
        raise error(f"'{found.neuron}' is a formula, so it has no weights or bias", hint=hint)
    return network.resolve(negate(slots[found]) if is_threshold else slots[found])


def with_values(network: Network, values: Mapping[str, Value | Tensor]) -> Network:
    bound: dict[Parameter, Value] = {}
    arrays: dict[str, dict[int | None, Value | Tensor]] = {}
    for key, value in values.items():
        if entry := _array_or_entry(network, key):
            arrays.setdefault(entry[0], {})[entry[1]] = value
            continue
        found, is_threshold = parameter(network, key)
        if isinstance(value, Tensor):
            raise error(f"'{key}' is a single number, and no array", hint="leave the brackets out")
        if found in bound:
            raise error(f"'{found}' is given twice", hint="keep one of the two")
        bound[found] = negate(value) if is_threshold else value
    changed = {name: _changed(network, name, changes) for name, changes in arrays.items()}
    return network.bind(bound).with_arrays(changed) if changed else network.bind(bound)


def _array_or_entry(network: Network, key: str) -> tuple[str, int | None] | None:
    """The array that `K` or `K[1,2]` names, and the place of that entry."""
    name, bracket, rest = plain_name(key).rpartition("[")
    name = unquoted(name if bracket else rest)
    is_input = name in network.input_names and network.node(name).shape
    if not (is_input or name in network.tensors):
        return None
    if not bracket:
        return name, None
    shape, place = network.shapes[name], 0
    indices = rest.removesuffix("]").split(",")
    for index, length in zip_longest(indices, shape, fillvalue=0):
        if not (str(index).strip().isdecimal() and 1 <= int(index) <= int(length)):
            first, last = ",".join("1" * len(shape)), ",".join(map(str, shape))
            hint = f"its entries run from {name}[{first}] to {name}[{last}]"
            raise error(f"there is no entry '{key}'", hint=hint)
        place = place * int(length) + int(index) - 1
    return name, place


def _tensor(network: Network, name: str) -> Tensor:
    given = {node.name: node.given for node in network.inputs} | network.tensors
    return given[name] or Tensor(network.shapes[name])


def _changed(network: Network, name: str, changes: dict[int | None, Value | Tensor]) -> Tensor:
    """One number for a whole array goes into each entry."""
    tensor = _tensor(network, name)
    shape, whole = tensor.shape, changes.pop(None, tensor)
    limits.WEIGHTS.check(math.prod(shape) if whole is not None else 0)
    if isinstance(whole, Tensor):
        if whole.shape != (math.prod(shape),):
            require_shape(whole.shape, [shape], f"'{name}'", None)
        tensor = Tensor(shape, whole.stored)
    else:
        tensor = Tensor(shape, None if whole is None else [whole] * math.prod(shape))
    if changes:
        entries = dict(enumerate(tensor.entries if tensor.is_known else ())) | changes
        numbers = [entries.get(place) for place in range(math.prod(shape))]
        if not all(isinstance(entry, Number) for entry in numbers):
            hint = "an array is known as a whole or not at all, so give every entry a number"
            raise error(f"this leaves some entries of '{name}' unknown", hint=hint)
        tensor = Tensor(shape, numbers)
    if name not in network.tensors and not tensor.is_known:
        raise error(f"the input '{name}' cannot be unknown", hint="give it a value")
    return tensor


def parameter(network: Network, key: str) -> tuple[Parameter, bool]:
    """What `w0`, `y.bias`, `y.threshold` or `y.x1` stands for, and whether it is a threshold."""
    key = plain_name(key)
    for spelling in (key, unquoted(key)):
        if spelling in network.named or spelling in network.symbols:
            return spelling, False
        readings = _readings(network, spelling)
        if len(readings) > 1:
            ways = [_long_name(slot) for slot, _ in readings]
            raise error(f"'{key}' names two numbers", hint=f"write {listing(ways, last='or')}")
        if readings:
            return readings[0]
    raise _no_such_number(network, unquoted(key))


def _splits(network: Network, key: str) -> list[tuple[Neuron, str]]:
    """Names may hold dots themselves, so any of the dots may be the one after the neuron."""
    halves = [(key[:i], key[i + 1 :]) for i, letter in enumerate(key) if letter == "."]
    named = [(network.find(head) or head, rest) for head, rest in halves]
    return [(network.neuron(name), rest) for name, rest in named if network.is_neuron(name)]


def _readings(network: Network, key: str) -> list[tuple[Slot, bool]]:
    readings = []
    for neuron, rest in _splits(network, key):
        if neuron.formula is not None:
            continue
        if rest in OWN_NUMBERS:
            readings.append((Slot(neuron.name), rest == "threshold"))
            continue
        sources = (network.find(word) for word in (rest, rest.removeprefix("from.")))
        source = next((name for name in sources if name in neuron.sources), None)
        if source is not None:
            readings.append((Slot(neuron.name, source), False))
            continue
        # `s.s` will do for `s.s.delay1`, where no other edge joins the two.
        for delay in (network.delayed[x] for x in neuron.sources if x in network.delayed):
            if rest.removeprefix("from.") in (delay.name, delay.node):
                readings.append((Slot(neuron.name, delay.name), False))
    return readings


def _long_name(slot: Slot) -> str:
    if slot.source is None:
        return str(slot)
    return f"{in_option(slot.neuron)}.from.{in_option(slot.source)}"


def _no_such_number(network: Network, key: str) -> NetlangError:
    if edges := [(neuron, rest) for neuron, rest in _splits(network, key) if "." not in rest]:
        neuron, rest = edges[0]
        if neuron.formula is not None:
            hint = "to set a number in it, give that a name: param w = 2"
            return error(f"'{neuron.name}' is a formula, so it has no weights or bias", hint=hint)
        hint = f"it has {listing([str(slot) for slot, _ in neuron.slots()])}"
        if network.is_neuron(rest) and neuron.name in network.neuron(rest).sources:
            hint = f"the neuron that the edge leads into comes first: {Slot(rest, neuron.name)}"
        return error(f"no edge leads from '{rest}' into '{neuron.name}'", hint=hint)
    if network.is_neuron(key) and isinstance(network.neuron(key).formula, Tensor):
        return error(f"'{key}' is a constant", hint=f"to set it, declare it as: param {key} = […]")
    slots = [str(slot) for slot, _ in islice(network.neurons[-1].slots(), 2)]
    examples = [*map(in_option, network.symbols[:1]), *slots]
    hint = f"try a name like {listing(examples, last='or')}" if examples else "it has none to set"
    hint = did_you_mean(key, network.symbols) or hint
    return error(f"this net has no number called '{key}'", hint=hint)


def with_gaps_filled(network: Network, activation: str | None, bias: Number | None) -> Built:
    """Give an activation and a bias to the neurons that have none yet."""
    neurons, findings = network.neurons, Findings()
    if activation is not None:
        chosen = Functions(network.functions).activation(activation)
        if chosen.of_layer:
            raise needs_layer(chosen.name, None)
        neurons = tuple(n if n.activation else n._replace(activation=chosen) for n in neurons)
        if all(neuron.activation != chosen for neuron in neurons):
            hint = "it only fills gaps; to change an activation, edit the file"
            findings.warn(
                f"{spelt('activation')} changes nothing: every neuron has one", None, hint
            )
    if bias is not None:
        neurons = tuple(n._replace(bias=bias) if n.bias is None else n for n in neurons)
        if all(neuron.bias != bias for neuron in neurons):
            setting = setting_of(str(Slot(neurons[-1].name)))
            hint = f"it only fills gaps; to change a bias, use {setting}"
            findings.warn(f"{spelt('bias')} changes nothing: no bias is left out", None, hint)
    return Built(replace(network, neurons=neurons), tuple(findings.warnings))
