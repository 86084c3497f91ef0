"""Which of the nodes that nothing feeds are constants, whose weights are biases."""

import re
from collections.abc import Sequence

from netlang.builder.findings import Findings
from netlang.errors import error, one_of
from netlang.ir.network import Symbol
from netlang.options.hosts import spelt
from netlang.read.dot import labels, text
from netlang.read.dot.graph import Graph
from netlang.read.dot.spares import series
from netlang.read.dot.units import Unit, Units, members

_NUMBER_ZERO = re.compile(r"[xaXA]0(_\w+)?")
_LETTER_B = re.compile(r"[bB][0-9]*(_\w+)?")


def find(graph: Graph, units: Units, named: Sequence[str], has_labels: bool) -> None:
    """Set `constant` on each. `named` are those that the user calls constants."""
    sources = [unit for unit in units.values() if not unit.feeds]
    names = [unit.name for unit in sources]
    for name in named:
        if name not in names:
            hint = one_of(name, names, "nodes that nothing feeds")
            raise error(f"'{name}' cannot be a constant", hint=hint)
    numbered = next(filter(_shows_an_input_value, sources), None)
    findings = Findings()
    for unit in units.values():
        with findings.carrying_on():
            if unit.feeds:
                _check_is_no_bias(unit)
            elif unit.name in named or labels.is_bias(unit.name) or labels.is_bias(unit.words):
                unit.constant = _value_of_bias(unit, has_labels)
            elif _brings_only_biases(unit):
                unit.constant = labels.constant(unit.words) or 1
            elif not (numbered and named):
                unit.constant = _value_in_label(unit, numbered)
    findings.raise_errors()
    _find_bias_units(graph, units, follows_convention=not named)


def doubtful(inputs: list[Unit]) -> list[Unit]:
    """The inputs that are named as a bias often is."""
    found = []
    for unit in inputs:
        name = text.bare(unit.words)
        is_lone_one = name == "1" and sum(other.name.isdigit() for other in inputs) == 1
        if (
            _NUMBER_ZERO.fullmatch(name)
            or is_lone_one
            or (len(inputs) > 2 and _LETTER_B.fullmatch(name))
        ):
            found.append(unit)
    return [unit for unit in found if not _is_beside_a_constant(unit)]


def _shows_an_input_value(unit: Unit) -> bool:
    return labels.number(unit.label or "", unit.span) not in (None, 1, -1)


def _check_is_no_bias(unit: Unit) -> None:
    if unit.label == "+1" or re.fullmatch(r"(?i)bias[ _0-9]*", unit.caption):
        hint = "a bias node is a constant, so remove the edges into it"
        raise error(f"'{unit.name}' looks like a bias, but is fed", unit.span, hint)


def _brings_only_biases(unit: Unit) -> bool:
    """Whether each edge from it is labelled as a bias."""
    weights = (target.feeds[unit].weight for target in unit.targets)
    return bool(unit.targets) and all(
        weight and isinstance(weight.value, Symbol) and labels.is_bias(weight.value.name)
        for weight in weights
    )


def _value_of_bias(unit: Unit, has_labels: bool) -> int:
    label = unit.label or ""
    value = labels.constant(label)
    lacks_weight = has_labels and any(t.feeds[unit].weight is None for t in unit.targets)
    if labels.states_a_number(label) and (value is None or (lacks_weight and "=" in label)):
        hint = "label the node 1, and put the bias on its edge"
        raise error(f"it is unclear what the number on '{unit.name}' means", unit.span, hint)
    return value or 1


def _value_in_label(unit: Unit, numbered: Unit | None) -> int | None:
    if unit.label is None and re.fullmatch(r"-?[0-9]+", unit.name):
        return None  # ids are often only counted
    value = labels.constant(unit.words)
    if value is not None and numbered and unit.words != "+1":
        message = f"'{unit.name}' may be the constant 1, or an input as '{numbered.name}' is"
        raise error(
            message, unit.span, f"give {spelt('constant', unit.name)}, or label the inputs by name"
        )
    return value


def _find_bias_units(graph: Graph, units: Units, follows_convention: bool) -> None:
    """A source that stands among hidden neurons is a bias unit, or else an input that skips."""
    sources = [unit for unit in units.values() if not unit.feeds]
    first_layer = {u for u in units.values() if not any(source.feeds for source in u.feeds)}
    late = {unit: None for unit in sources if unit.targets and first_layer.isdisjoint(unit.targets)}
    if not late:
        return
    early = [unit for unit in sources if unit not in late and unit.constant is None]
    in_hidden_layer = _in_hidden_layers(graph, units)
    hidden = [unit for unit in units.values() if unit.is_hidden]
    hidden_series = series(hidden) - series(early)
    hidden_names = {text.bare(unit.words) for unit in hidden}
    is_lettered = any(re.fullmatch(r"[aA][0-9]*", text.bare(unit.words)) for unit in early)
    # A drawing keeps to one convention, so beside a bias unit a₀, the source x₀ is one too.
    conventions = set()
    for unit in late:
        name = text.bare(unit.words)
        if _is_number_zero(name, hidden_names):
            conventions.add(_NUMBER_ZERO)
            unit.constant = unit.constant or 1
        elif _LETTER_B.fullmatch(name) and not is_lettered:
            conventions.add(_LETTER_B)
            unit.constant = unit.constant or 1
        elif not unit.constant and (unit in in_hidden_layer or series([unit]) & hidden_series):
            message = f"nothing feeds '{unit.name}', so it may be a bias unit or an input"
            hint = f"give {spelt('constant', unit.name)}, or name and group it as the inputs are"
            raise error(message, unit.span, hint)
    if follows_convention and len(early) > 1:
        for unit in early:
            is_named_alike = any(c.fullmatch(text.bare(unit.words)) for c in conventions)
            if is_named_alike and not _is_beside_a_constant(unit):
                unit.constant = 1


def _is_beside_a_constant(unit: Unit) -> bool:
    return any(source.constant for target in unit.targets[:1] for source in target.feeds)


def _is_number_zero(name: str, hidden_names: set[str]) -> bool:
    """Such as a0 beside a hidden a1."""
    zeros = (i for i, letter in enumerate(name) if letter == "0")
    return any(f"{name[:i]}1{name[i + 1 :]}" in hidden_names for i in zeros)


def _in_hidden_layers(graph: Graph, units: Units) -> set[Unit]:
    found: set[Unit] = set()
    for cluster in graph.clusters:
        layer = set(members(cluster, units))
        is_flat = all(layer.isdisjoint(unit.targets) for unit in layer)
        if is_flat and any(unit.feeds for unit in layer):
            found |= layer
    return found
