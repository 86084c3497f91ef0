"""The steps of a reveal, forward and then backward: their working, and what each brings out."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from netlang import limits
from netlang.diagram.gradients import Gradients
from netlang.diagram.keys import Key
from netlang.diagram.working import Working
from netlang.document.notation import Unicode
from netlang.document.tree import Equation
from netlang.ir.network import Network, Slot
from netlang.report import working as written
from netlang.report.chain_rule import ChainRule, Line

FRAMES = limits.Limit(
    "frames", 300, "steps in a reveal", "reveal a smaller net, or draw it as one figure"
)


class Step(NamedTuple):
    lines: list[Equation]
    keys: set[Key]  # of the labels that no earlier frame has
    nodes: set[str]  # which it is about


def steps(network: Network, row: Working, gradients: Gradients | None, digits: int) -> list[Step]:
    worked_out = [neuron.name for neuron in network.neurons if neuron.name in row.values]
    if gradients is None:
        FRAMES.check(len(worked_out))
        return list(_in_brief(network, row, worked_out, digits))
    question, numbers = gradients.question, network.parameters
    FRAMES.check(2 * len(network.neurons) + len(numbers) + len(network.inputs))
    rule = ChainRule(question, gradients.answer, digits)
    behind = {neuron.name for neuron in network.behind(question.nodes)}
    aside = [name for name in worked_out if name not in behind]
    backward = [*rule.loss(), *rule.backward(), *map(rule.by_number, numbers)]
    backward += map(rule.by_node, network.input_names)
    return [
        *_grouped(rule.forward(), rule, gradients),
        *_in_brief(network, row, aside, digits),
        *_grouped(backward, rule, gradients),
    ]


def _in_brief(network: Network, row: Working, names: list[str], digits: int) -> Iterator[Step]:
    """As in a trace."""
    lines = (
        line._replace(remark=f"at {line.remark}") if line.remark else line  # a tie
        for line in written.Working(network, row.evaluation, digits).of(names).lines
    )
    for neuron in map(network.neuron, names):
        name, group = neuron.name, neuron.softmax
        if not (neuron.activation and neuron.activation.is_argmax):
            yield Step([next(lines)], {Key("value", name), Key("total", name)}, {name})
        elif name == group[0]:  # each sum, and then the one choice among them
            for member in group:
                yield Step([next(lines)], {Key("total", member)}, {member})
            yield Step([next(lines)], {Key("value", member) for member in group}, set(group))


def _grouped(lines: Iterable[Line], rule: ChainRule, gradients: Gradients) -> Iterator[Step]:
    """A neuron's sum goes with its value, and a formula's local slopes go with its gradient."""
    for about, group in groupby(lines, lambda line: (line.about, line.stage == "number")):
        step = Step([], set(), set())
        for line in group:
            step.keys.update(_keys(line, gradients))
            step.lines.append(line.equation._replace(remark=_place(line, rule)))
        ends = about[0] if isinstance(about[0], Slot) else [about[0]]
        step.nodes.update(name for name in ends if name)
        yield step


def _keys(line: Line, gradients: Gradients) -> set[Key]:
    if line.stage == "number":
        return gradients.keys.get(line.about, set())
    name = str(line.about)
    by_stage = {
        "sum": Key("total", name),
        "value": Key("value", name),
        "loss": Key("loss"),
        "delta": Key("sum", name, is_gradient=True),
        "node": Key("node", name, is_gradient=True),
    }
    return {by_stage[line.stage]} if line.stage in by_stage else set()


def _place(line: Line, rule: ChainRule) -> str:
    """The figure may not show a weight's name, so its line says where it is."""
    if not isinstance(line.about, Slot):
        return line.equation.remark
    neuron, source = line.about
    ends = [Unicode().write(rule.working.symbols.node(name)) for name in (source, neuron) if name]
    return f"for {' → '.join(ends)}" if source else f"at {ends[0]}"
