"""Changes to a built net: `--set`, `--activation` and `--bias`."""

from collections.abc import Mapping
from dataclasses import replace

from netlang.build.builder import Built
from netlang.build.findings import Findings
from netlang.build.nodes import SOFTMAX_HINT, SOFTMAX_RULE
from netlang.build.statements import plain_name
from netlang.errors import did_you_mean, error, listing
from netlang.ir.activations import activation_named
from netlang.ir.network import Network, Parameter, Slot
from netlang.ir.numbers import Number, Value, negate


def with_values(network: Network, values: Mapping[str, Value]) -> Network:
    bound: dict[Parameter, Value] = {}
    for key, value in values.items():
        found, is_threshold = parameter(network, key)
        if found in bound:
            raise error(f"'{found}' is given twice", hint="keep one of the two")
        bound[found] = negate(value) if is_threshold else value
    return network.bind(bound)


def parameter(network: Network, key: str) -> tuple[Parameter, bool]:
    """What `w0`, `y.bias`, `y.threshold` or `y.x1` stands for, and whether it is a threshold."""
    key = plain_name(key)
    if key in network.named or key in network.symbols:
        return key, False
    # Names may hold dots themselves, so any of the dots may be the one that parts the two.
    for neuron, part in ((key[:i], key[i + 1 :]) for i, c in enumerate(key) if c == "."):
        if network.is_neuron(neuron):
            sources = network.neuron(neuron).sources
            if part in sources:
                return Slot(neuron, part), False
            if part in ("bias", "threshold"):
                return Slot(neuron), part == "threshold"
            hint = f"it has {listing([f'{neuron}.{name}' for name in ('bias', *sources)])}"
            if network.is_neuron(part) and neuron in network.neuron(part).sources:
                hint = f"the neuron that the edge leads into comes first: {part}.{neuron}"
            if "." not in part:
                raise error(f"no edge leads from '{part}' into '{neuron}'", hint=hint)
    last = network.neurons[-1]
    examples = [*network.symbols[:1], *(f"{last.name}.{p}" for p in ("bias", *last.sources[:1]))]
    hint = did_you_mean(key, network.symbols) or f"try a name like {listing(examples, last='or')}"
    raise error(f"this net has no number called '{key}'", hint=hint)


def require_neuron(network: Network, name: str | None, purpose: str) -> None:
    if name is not None and not network.is_neuron(name):
        neurons = [neuron.name for neuron in network.neurons]
        hint = did_you_mean(name, neurons) or f"the neurons are {listing(neurons)}"
        raise error(f"there is no neuron '{name}' to {purpose}", hint=hint)


def with_gaps_filled(network: Network, activation: str | None, bias: Number | None) -> Built:
    """Give an activation and a bias to the neurons that have none yet."""
    neurons, findings = network.neurons, Findings()
    if activation is not None:
        chosen = activation_named(activation)
        if chosen.name == "softmax":
            raise error(SOFTMAX_RULE, hint=SOFTMAX_HINT)
        neurons = tuple(n if n.activation else n._replace(activation=chosen) for n in neurons)
        if all(neuron.activation != chosen for neuron in neurons):
            hint = "it only fills gaps; to change an activation, edit the file"
            findings.warn("--activation changes nothing: every neuron has one", None, hint)
    if bias is not None:
        neurons = tuple(n._replace(bias=bias) if n.bias is None else n for n in neurons)
        if all(neuron.bias != bias for neuron in neurons):
            hint = f"it only fills gaps; to change a bias, use --set {neurons[-1].name}.bias=…"
            findings.warn("--bias changes nothing: no bias is left out", None, hint)
    return Built(replace(network, neurons=neurons), tuple(findings.warnings))
