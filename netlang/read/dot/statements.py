"""Units as the statements that a .net file would have."""

from collections.abc import Iterator
from fractions import Fraction

from netlang.builder import statements as st
from netlang.builder.findings import Findings
from netlang.builder.sets import ENDS
from netlang.errors import error
from netlang.ir.network import Symbol, Value, negate
from netlang.maths.numbers import Number, simplest
from netlang.read.dot import labels, text
from netlang.read.dot.units import Unit, attribute
from netlang.read.dot.weights import Weight, may_be_a_matrix


def name_apart(units: list[Unit]) -> None:
    findings = Findings()
    taken: dict[str, Unit] = {}
    for unit in units:
        if unit.name.lower() in ENDS and unit.is_hidden:
            unit.name += "_"  # only an input or an output can take the name of those layers
        first = taken.setdefault(unit.name, unit)
        if first is not unit:
            findings.twice(f"the name '{unit.name}'", unit.span, first.span)
    findings.raise_errors()


def params(units: list[Unit]) -> Iterator[st.Param]:
    """One for each weight such as `w1=6`."""
    signals = {text.bare(unit.words) for unit in units if unit.constant is None}
    first_use: dict[str, Weight] = {}
    stated = set()
    for weight in (feed.weight for unit in units for feed in unit.feeds.values()):
        if weight is None or not isinstance(weight.value, Symbol):
            continue
        name = weight.value.name
        if name in signals:
            hint = "an edge's label is its weight; remove this one, or rename it"
            raise error(f"'{name}' names a node, not a weight", weight.span, hint)
        if first_use.get(name) is weight and may_be_a_matrix(weight):
            message = f"'{name}' may be one weight that these edges share, or a matrix of weights"
            hint = "for a matrix, remove the label; for one weight, use a name such as w"
            raise error(message, weight.span, hint)
        first = first_use.setdefault(name, weight)
        if bool(first.label) != bool(weight.label):
            message = f"this weight and another that is written differently are both '{name}'"
            raise error(message, weight.span, "write them alike if they are one, or rename one")
        if weight.known is not None and (name, weight.known) not in stated:
            stated.add((name, weight.known))
            yield st.Param(st.Name(name, weight.span), weight.known)


def edges_into(unit: Unit) -> Iterator[st.Edges]:
    for source, (weight, span) in unit.feeds.items():
        if source.constant is not None:
            continue
        attributes = [st.Attribute("weight", weight.value if weight else None)]
        if weight and weight.label:
            attributes.append(st.Attribute("label", weight.label))
        yield st.Edges(((source.member,), (unit.member,)), tuple(attributes), span)


def node(unit: Unit) -> st.Nodes:
    attributes = list(unit.attributes)
    if constants := [source for source in unit.feeds if source.constant is not None]:
        span = unit.feeds[constants[0]].span
        attributes.append(st.Attribute("bias", _bias(unit, constants), span))
    elif unit.feeds and not unit.has_bias:
        attributes.append(st.Attribute("bias", None))
    default = unit.node.inherited.get("activation")
    if unit.activation:
        attributes.append(unit.activation)
    elif unit.feeds and default:
        attributes.append(attribute("activation", default.text, default.span))
    if unit.label is not None and _says_more(unit, unit.label):
        attributes.append(st.Attribute("label", text.shown(unit.label)))
    return st.Nodes((unit.member,), tuple(attributes))


def _says_more(unit: Unit, label: str) -> bool:
    """Whether a figure without this label would lack something."""
    if unit.feeds and labels.is_only_a_sign(label):
        return False
    return (
        text.bare(label) != unit.name or text.has_superscript(label) or text.shown(label) != label
    )


def _bias(unit: Unit, constants: list[Unit]) -> Value:
    terms = []
    for source in constants:
        weight = unit.feeds[source].weight
        value = weight.value if weight else None
        terms.append(value if source.constant == 1 else negate(value))
    if len(terms) == 1:
        return terms[0]
    numbers = [Fraction(term) for term in terms if isinstance(term, Number)]
    if len(numbers) < len(terms):
        span = unit.feeds[constants[1]].span
        raise error("two constants feed this neuron", span, "a neuron has one bias")
    return simplest(sum(numbers, Fraction(0)))
