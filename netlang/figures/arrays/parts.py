"""A cell or a block taken apart into gates and operations, and where a textbook puts each."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import count
from typing import Literal

from netlang import limits
from netlang.figures import text
from netlang.figures.arrays.wires import Spot
from netlang.figures.arrays.wording import name_of, of_node, weights_in
from netlang.figures.scene import Text
from netlang.ir.network import Network, Neuron
from netlang.ir.unrolling import at
from netlang.maths.formula import Formula, Function, Operation, Variable, names_in, without_minus

PARTS = limits.Limit("figures", 80, "parts of a cell or a block", "draw it as an architecture")
NAME = 11  # the size of its text
SIGNS = {"+": "+", "*": "⊙"}


@dataclass(eq=False)
class Part:
    role: Literal["end", "gate", "operation", "joint"]
    does: list[str] = field(default_factory=list)
    sources: list["Part"] = field(default_factory=list)
    node: str = ""  # whose value it gives
    name: Text | None = None
    spot: Spot = (0, 0)
    is_state: bool = False  # it stands on the line that runs straight through a cell


class Circuit:
    """An equation with weights is one box. Any other is taken apart into its operations."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.all: list[Part] = []
        self.of: dict[str, Part] = {}
        for node in network.inputs:
            self.of[node.name] = self._end(node.name)
        for delay in network.delays:
            self.of[delay.name] = self._end(delay.node, delay.steps)
        for neuron in network.neurons:
            self.of[neuron.name] = self._of_node(neuron)
        leaving = dict.fromkeys([*(delay.node for delay in network.delays), *network.outputs])
        self.ends = [self._end(name) for name in leaving if network.is_neuron(name)]
        for end in self.ends:
            end.sources = [self.of[end.node]]
        self._join_heads()
        PARTS.check(len(self.all))

    def _add(self, part: Part) -> Part:
        self.all.append(part)
        return part

    def _end(self, node: str, back: int = 0) -> Part:
        name = name_of(self.network, node, NAME)
        if self.network.delays:
            step = f"(t − {back})" if back else "(t)"
            name = text.joined(name, "", text.plain(step, NAME, f"${step.replace('−', '-')}$"))
        return self._add(Part("end", node=node, name=name))

    def _of_node(self, neuron: Neuron) -> Part:
        formula = neuron.formula
        if formula is None or not self._comes_apart(formula):
            return self._box(neuron)
        part = self._taken_apart(formula, neuron)
        if neuron.activation and neuron.activation.slope != 1:
            part = self._add(Part("operation", [_short(neuron.activation.name)], [part]))
        part.node = part.node or neuron.name
        return part

    def _varies(self, formula: Formula) -> bool:
        return any(name in self.of for name in names_in(formula))

    def _comes_apart(self, formula: Formula) -> bool:
        match formula:
            case Variable():
                return self._varies(formula)
            case Operation("+", (1, taken)) if (unsigned := without_minus(taken)) is not None:
                return self._comes_apart(unsigned)
            case Operation("+", (Variable() as node, rest) | (rest, Variable() as node)):
                return self._varies(node) and self._varies(rest)  # a residual connection
            case Operation("+" | "*", operands):
                return all(map(self._comes_apart, operands))
            case Operation(Function() | "-", (operand,)):
                return self._comes_apart(operand)
        return False

    def _taken_apart(self, formula: Formula, neuron: Neuron) -> Part:
        if not self._comes_apart(formula):
            return self._box(neuron._replace(formula=formula, activation=None), is_named=False)
        match formula:
            case Operation("+", (1, taken)):
                does, operands = "1 −", [without_minus(taken) or 0]
            case Operation(Function(name=name), inside):
                does, operands = _short(name), list(inside)
            case Operation(operator, inside):
                does, operands = SIGNS.get(str(operator), "−"), list(inside)
            case _:
                return self.of[next(iter(names_in(formula)))]
        sources = [self._taken_apart(operand, neuron) for operand in operands]
        return self._add(Part("operation", [does], sources))

    def _box(self, neuron: Neuron, is_named: bool = True) -> Part:
        network, formula = self.network, neuron.formula
        names = [
            x for x in (neuron.sources if formula is None else names_in(formula)) if x in self.of
        ]
        sources = [self.of[name] for name in names]
        does = of_node(neuron._replace(sources=tuple(names)), network)
        if network.delays and formula is not None:
            sources = list(dict.fromkeys(self._read_by(formula, neuron)))
        if network.delays and neuron.activation and neuron.activation.slope != 1:
            does = [_short(neuron.activation.name)]  # a gate's weights go without saying
        if not does and (formula is None or weights_in(formula, network)):
            does = ["weights"]
        gate = Part("gate", does or ["formula" if sources else "constant"], sources)
        if is_named:
            gate.node, gate.name = neuron.name, name_of(network, neuron.name, NAME)
        return self._add(gate)

    def _read_by(self, formula: Formula, gate: Neuron) -> Iterator[Part]:
        """The r ⊙ h inside a GRU's candidate is a part of its own."""
        if isinstance(formula, Variable) and formula.name in self.of:
            yield self.of[formula.name]
        elif (
            isinstance(formula, Operation)
            and formula.operator == "*"
            and self._comes_apart(formula)
        ):
            yield self._taken_apart(formula, gate)
        elif isinstance(formula, Operation):
            for operand in formula.operands:
                yield from self._read_by(operand, gate)

    def _join_heads(self) -> None:
        """Attention's weights and their product with the values are one box."""
        readers = Counter(source for part in self.all for source in part.sources)
        for part in [part for part in self.all if part.does[-1:] == ["product"]]:
            for weights in list(part.sources):
                if "attention" in "".join(weights.does) and readers[weights] == 1:
                    part.sources.remove(weights)
                    part.sources = list(dict.fromkeys(weights.sources + part.sources))
                    part.does = weights.does
                    self.all.remove(weights)


def _short(activation: str) -> str:
    return "σ" if activation == "sigmoid" else activation


# Where the parts stand, in columns and rows from the top left.

STATE, MIDDLE, GATES, BUS = range(4)


def as_cell(network: Network) -> list[Part]:
    """The state runs along the top, and the gates stand on a line that carries what they read."""
    parts = Circuit(network)
    for part in _straight_through(parts):
        part.is_state = True
    taken = _place_starts(parts)
    readers = Counter(source for part in parts.all for source in part.sources)
    last = on_top = 0  # the last column that is taken, and the last on the state's line
    for part in (part for part in parts.all if part.role in ("gate", "operation")):
        least = max([1, *(source.spot[0] for source in part.sources)])
        if part.is_state:
            on_top = max(least, on_top + 1)
            part.spot = on_top, STATE
            taken.add((on_top, MIDDLE))  # for the wire from its gate
        elif part.role == "gate":
            part.spot = last + 1, GATES
        else:
            part.spot = _nearest(part, least, taken)
        taken.add(part.spot)
        # A gate that is read twice, as z is with 1 − z, needs a free column beside it.
        last = max(last, part.spot[0] + (part.role == "gate" and readers[part] > 1))
    for end in parts.ends:
        column, row = end.sources[0].spot
        is_blocked = any(x > column and y == row for x, y in taken)
        rows = count(MIDDLE if is_blocked else row)
        end.spot = next((last + 1, y) for y in rows if (last + 1, y) not in taken)
        taken.add(end.spot)
    return parts.all


def _straight_through(parts: Circuit) -> list[Part]:
    """The way from a state's earlier value to its new one that passes no gate."""
    for delay in parts.network.delays:
        ways = {parts.of[delay.name]: [parts.of[delay.name]]}
        for part in (part for part in parts.all if part.role == "operation"):
            if before := next((ways[x] for x in part.sources if x in ways), None):
                ways[part] = [*before, part]
        if parts.of[delay.node] in ways:
            return ways[parts.of[delay.node]]
    return []


def _place_starts(parts: Circuit) -> set[Spot]:
    """Inputs come from below, and earlier values from the left. Most gates read them joined."""
    starts = [part for part in parts.all if part.role == "end" and not part.sources]
    gates = [part for part in parts.all if part.role == "gate"]
    counts = Counter(frozenset(gate.sources) for gate in gates)
    shared = max(counts, key=counts.__getitem__, default=frozenset[Part]())
    joints = []
    if counts[shared] > 1 and 1 < len(shared) <= 3 and set(shared) <= set(starts):
        joints = [Part("joint", sources=[x for x in starts if x in shared], spot=(0, BUS))]
        parts.all += joints
        for gate in (gate for gate in gates if frozenset(gate.sources) == shared):
            gate.sources = list(joints)
    first_input = parts.of[parts.network.input_names[0]] if parts.network.inputs else None
    rows = count(BUS if joints else GATES)
    for part in starts:
        if part.is_state:
            part.spot = -1, STATE
        elif part is first_input:
            part.spot = 0, BUS + len(joints)
        else:
            part.spot = -1, next(rows)
    return {part.spot for part in starts + joints}


def _nearest(part: Part, least: int, taken: set[Spot]) -> Spot:
    """To its sources. It stands over a gate only if it reads that gate."""
    own = {source.spot for source in part.sources}
    columns = range(least, max(x for x, _ in taken) + 2)
    open_columns = [x for x in columns if (x, GATES) not in taken or (x, GATES) in own]
    free = [(x, y) for x in open_columns for y in (MIDDLE, GATES) if (x, y) not in taken]
    return min(free, key=lambda spot: sum(abs(spot[0] - x) + abs(spot[1] - y) for x, y in own))


def as_block(network: Network) -> list[Part]:
    """From the bottom to the top, with parts that are equally far from the input side by side."""
    parts, ranks = Circuit(network).all, dict[Part, int]()
    for part in parts:
        ranks[part] = max((ranks[source] + 1 for source in part.sources), default=0)
    for part in (part for part in parts if not part.sources):  # next to its first reader
        ranks[part] = min((ranks[x] - 1 for x in parts if part in x.sources), default=0)
    for rank in set(ranks.values()):
        row = [part for part in parts if ranks[part] == rank]
        half = len(row) // 2
        columns = [column for column in range(-half, half + 1) if column or len(row) % 2]
        for part, column in zip(row, columns, strict=True):
            part.spot = column, -rank
    return parts


def in_time(network: Network, written: Network) -> list[Part]:
    """A column for each step of an unrolled net. The nodes that make up its cell are one box."""
    states = list(dict.fromkeys(delay.node for delay in written.delays))
    inside = written.behind(states)
    does = of_node(inside[0], written) if len(inside) == 1 else ["cell"]
    steps = len(network.inputs) // len(written.inputs)
    PARTS.check(steps * (len(written.index) - len(inside) + 2))

    def state(step: int) -> Text:
        names = (text.name(at(name, step), NAME) for name in states)
        return reduce(lambda left, right: text.joined(left, ", ", right), names)

    cell = Part("end", name=state(0))
    found = [cell]
    for step in range(1, steps + 1):
        of = {
            name: Part("end", name=name_of(network, at(name, step), NAME), spot=(step, row))
            for row, name in enumerate(written.input_names, 1)
        }
        cell = Part("gate", does, [*of.values(), cell], name=state(step), spot=(step, 0))
        found += [*of.values(), cell]
        of |= {neuron.name: cell for neuron in inside}
        rows = count(-1, -1)
        for neuron in (n for n in written.neurons if at(n.name, step) in network.index):
            name = name_of(network, at(neuron.name, step), NAME)
            if neuron not in inside:
                sources = list(dict.fromkeys(of.get(x, cell) for x in neuron.sources))
                own = of_node(neuron, written)
                of[neuron.name] = Part("gate", own, sources, name=name, spot=(step, next(rows)))
                found.append(of[neuron.name])
            elif neuron.name in written.outputs:
                found.append(Part("end", [], [cell], name=name, spot=(step, next(rows))))
    return found
