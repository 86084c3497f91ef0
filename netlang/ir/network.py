"""The net itself, immutable once built: its nodes, its expectations and its table's rows."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, product
from typing import Any, NamedTuple

from netlang import limits
from netlang.errors import Span, error, listing
from netlang.ir.words import entry_names, of_number, one_line
from netlang.maths.activations import Activation
from netlang.maths.arrays import is_on_arrays
from netlang.maths.formula import (
    Formula,
    Function,
    Shape,
    Tensor,
    Variable,
    names_in,
    parts,
    substituted,
)
from netlang.maths.numbers import Number, negative, spell
from netlang.maths.shapes import named_axis

# What a net must compute: an equation over every row, or a single example.


@dataclass(frozen=True)
class Expectation:
    """Each of `neurons` equals its formula: on the one row `inputs`, or else on every row.

    A claim about a sequence has `neurons`, `formulas` and `inputs` for one step after another.
    """

    neurons: tuple[str, ...]
    formulas: tuple[Formula, ...]
    inputs: tuple[Number, ...] | None = None
    within: Number | None = None
    span: Span | None = field(default=None, compare=False, repr=False)
    steps: int = 1

    def each_step(self) -> "list[Expectation]":
        """A claim about a sequence, as an example for each of its steps."""
        inputs = self.inputs or ()
        width, count = len(inputs) // self.steps, len(self.neurons) // self.steps
        return [
            replace(
                self,
                neurons=self.neurons[:count],
                formulas=self.formulas[step * count : (step + 1) * count],
                inputs=inputs[step * width : (step + 1) * width],
                steps=1,
            )
            for step in range(self.steps)
        ]


# The net itself: inputs, neurons and layers, immutable once built.


class Symbol(NamedTuple):
    """A named number such as `w1`, or its negative."""

    name: str
    negated: bool = False


# None is `?`: an unknown number with no name.
Value = Number | Symbol | None


def negate(value: Value) -> Value:
    if isinstance(value, Symbol):
        return Symbol(value.name, not value.negated)
    return None if value is None else negative(value)


class Look(NamedTuple):
    """What something is called, in a figure and in data. It never changes a number."""

    label: str | None = None
    color: str | None = None
    heading: str | None = None  # of the node's column in the data, where the label is another
    classes: tuple[str, ...] | None = None  # an output is on for the last, and off for the other

    @property
    def words(self) -> str | None:
        """The label on one line, as tables and traces show it."""
        return self.label and one_line(self.label)


@dataclass(frozen=True)
class Reals:
    """Every real number, or those between two ends, which are included."""

    ends: tuple[Number, Number] | None = None

    def __str__(self) -> str:
        return f"real({', '.join(map(spell, self.ends))})" if self.ends else "real"


class Input(NamedTuple):
    name: str
    values: tuple[Number, ...] = (0, 1)
    onehot: tuple[str, ...] = ()  # the inputs, this one among them, of which exactly one is 1
    look: Look = Look()
    reals: Reals | None = None  # what it may be, in which case it has no listed `values`
    shape: Shape = ()  # of an array, whose every entry may be any of those
    given: Tensor | None = None  # the array that commands use when they get no other
    rows: tuple[str, ...] = ()  # a name for each row of an array
    headings: tuple[str, ...] = ()  # of each entry's column in the data


class Neuron(NamedTuple):
    """Its output is `activation(bias + Σ weight · source)`.

    A formula node has a `formula` in place of that sum, and so has neither weights nor a bias.
    """

    name: str
    sources: tuple[str, ...]
    weights: tuple[Value, ...]
    bias: Value
    activation: Activation | None
    column: int  # one more than the last of its sources; the inputs are column 0
    shows_threshold: bool = False  # the author wrote θ, which is the bias with its sign changed
    softmax: tuple[str, ...] = ()  # the neurons, this one among them, under one softmax or argmax
    look: Look = Look()
    edge_looks: tuple[Look, ...] = ()  # one per source, or none at all
    has_bias: bool = True  # without one, `bias` is 0, and training leaves it so
    part: str | None = None  # inside the part that `s = nand(a, b)` calls, this is "s"
    formula: Formula | None = None  # in its sources, and in named numbers
    shape: Shape = ()  # of a formula whose value is an array

    @property
    def off(self) -> int:
        """The output that stands for false."""
        return self.activation.off if self.activation else 0

    @property
    def midpoint(self) -> Fraction:
        """Above this, its output counts as on."""
        return Fraction(1 + self.off, 2)

    @property
    def group(self) -> tuple[str, ...]:
        """The neurons that are worked out together with it, and itself."""
        return self.softmax or (self.name,)

    def slots(self) -> Iterator[tuple["Slot", Value]]:
        if self.formula is not None:
            return
        yield Slot(self.name), self.bias
        for source, weight in zip(self.sources, self.weights, strict=True):
            yield Slot(self.name, source), weight

    def parameters(self) -> Iterator["Parameter"]:
        yield from (parameter_in(slot, value)[0] for slot, value in self.slots())
        yield from self.named_in_formula()

    def renamed(self, name_of: Callable[[str], str]) -> "Neuron":
        """With other names for itself, its sources and the others of its softmax."""
        own = self._replace(
            name=name_of(self.name),
            sources=tuple(map(name_of, self.sources)),
            softmax=tuple(map(name_of, self.softmax)),
        )
        meant = {source: Variable(name_of(source)) for source in self.sources}
        return own.with_formula(lambda formula: substituted(formula, meant))

    def with_formula(self, change: Callable[[Formula], Formula]) -> "Neuron":
        """A weighted sum stays as it is."""
        return self if self.formula is None else self._replace(formula=change(self.formula))

    def named_in_formula(self) -> list[str]:
        """Its formula's named numbers, none of which has the name of any node."""
        if self.formula is None:
            return []
        sources = set(self.sources)
        return [name for name in names_in(self.formula) if name not in sources]


class Layer(NamedTuple):
    name: str
    members: tuple[str, ...]
    look: Look = Look()


class Delay(NamedTuple):
    """The value that a node had some steps ago. A delayed edge has its `name` for a source."""

    node: str
    steps: int = 1
    start: Number = 0  # what the node counts as before the first step
    entries: tuple[Number, ...] = ()  # in place of that, for an array whose entries differ

    @property
    def name(self) -> str:
        return delayed_name(self.node, self.steps)

    @property
    def shown(self) -> str:
        return f"{self.node}(t−{self.steps})"

    def starts(self, shape: Shape) -> list[Number]:
        """One for each entry of its node."""
        return list(self.entries) or [self.start] * math.prod(shape)


def delayed_name(node: str, steps: int) -> str:
    return f"{node}.delay{steps}"


class Slot(NamedTuple):
    """Where a number sits: on the edge from `source` into `neuron`, or with none, in its bias."""

    neuron: str
    source: str | None = None

    def __str__(self) -> str:
        return of_number(self.neuron, self.source)


# What `bind` can give a value to: a name wherever it is used, or one slot.
Parameter = str | Slot


def parameter_in(slot: Slot, value: Value) -> tuple[Parameter, int]:
    """The parameter in a slot, and its sign there."""
    return (value.name, -1 if value.negated else 1) if isinstance(value, Symbol) else (slot, 1)


@dataclass(frozen=True)
class Network:
    name: str
    inputs: tuple[Input, ...]
    neurons: tuple[Neuron, ...]  # column by column, so each comes after all of its sources
    layers: tuple[Layer, ...]  # `input` first and `output` last
    params: tuple[tuple[str, Number], ...] = ()
    expectations: tuple[Expectation, ...] = ()
    title: str | None = None
    generic: tuple[tuple[str, str, str], ...] = ()  # each range like x1..xn, as (x1, x2, xn)
    functions: tuple[Function, ...] = ()  # its own, each after those that it calls
    # A recurrent net has some. They are sources but no nodes, so no edge is taken for a plain one.
    delays: tuple[Delay, ...] = ()
    arrays: tuple[tuple[str, Tensor], ...] = ()  # the params that are arrays, known or not
    places: Mapping[str, Span | None] = field(default_factory=dict, compare=False, repr=False)
    # The neurons that were written as equations, and so are best written back that way.
    equations: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    unrolled_from: "Network | None" = field(default=None, compare=False, repr=False)

    # Nodes

    @property
    def input_names(self) -> tuple[str, ...]:
        return self.layers[0].members

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.layers[-1].members

    @cached_property
    def index(self) -> dict[str, int]:
        """Each node's position among the inputs followed by the neurons."""
        return {node.name: i for i, node in enumerate(self.inputs + self.neurons)}

    @cached_property
    def delayed(self) -> dict[str, Delay]:
        """By the name that each has among a neuron's sources."""
        return {delay.name: delay for delay in self.delays}

    @cached_property
    def columns(self) -> tuple[tuple[str, ...], ...]:
        columns: dict[int, list[str]] = {0: list(self.input_names)}
        for neuron in self.neurons:
            columns.setdefault(neuron.column, []).append(neuron.name)
        return tuple(map(tuple, columns.values()))

    def column_of(self, name: str) -> int:
        return self.neuron(name).column if self.is_neuron(name) else 0

    @cached_property
    def generic_ends(self) -> set[str]:
        """The last node of each range like x1..xn."""
        return {last for _, _, last in self.generic}

    @property
    def softmax_groups(self) -> list[tuple[str, ...]]:
        return [n.softmax for n in self.neurons if n.softmax[:1] == (n.name,)]

    @property
    def onehot_groups(self) -> list[tuple[str, ...]]:
        return [node.onehot for node in self.inputs if node.onehot[:1] == (node.name,)]

    @property
    def rules(self) -> list[Expectation]:
        """The expectations that speak of every row."""
        return [expectation for expectation in self.expectations if expectation.inputs is None]

    @property
    def formulas(self) -> list[Formula]:
        return [neuron.formula for neuron in self.neurons if neuron.formula is not None]

    @property
    def real_inputs(self) -> list[str]:
        return [node.name for node in self.inputs if node.reals]

    @property
    def has_words(self) -> bool:
        """Whether an input stands for a column of words."""
        return any(node.look.classes for node in self.inputs)

    @cached_property
    def has_arrays(self) -> bool:
        if self.arrays or any(node.shape for node in self.inputs):
            return True
        pieces = (part for formula in self.formulas for part in parts(formula))
        return any(isinstance(part, Tensor) or is_on_arrays(part) for part in pieces)

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        """Of all that a formula may name: numbers, nodes, and their earlier values."""
        found: dict[str, Shape] = dict.fromkeys(self.symbols, ())
        found |= {name: tensor.shape for name, tensor in self.arrays}
        found |= {node.name: node.shape for node in self.inputs + self.neurons}
        return found | {delay.name: found[delay.node] for delay in self.delays}

    @property
    def named_shapes(self) -> dict[str, Shape]:
        """The same, with the names of each input's rows on its axis."""
        found = dict(self.shapes)
        for node in (node for node in self.inputs if node.rows):
            found[node.name] = (*node.shape[:-2], named_axis(node.rows), *node.shape[-2:][1:])
        return found

    def entries_of(self, nodes: Iterable[str]) -> tuple[str, ...]:
        """Their names, with one such as P[1,2] for each entry of an array."""
        return tuple(x for name in nodes for x in entry_names(name, self.shapes[name]))

    @property
    def given_row(self) -> list[Number] | None:
        """The entries of the inputs, if the net gives a value for each."""
        given = [node.given for node in self.inputs if node.given]
        if len(given) < len(self.inputs):
            return None
        return [entry for tensor in given for entry in tensor.entries]

    def node(self, name: str) -> Input | Neuron:
        return self.neuron(name) if self.is_neuron(name) else self.inputs[self.index[name]]

    def neuron(self, name: str) -> Neuron:
        return self.neurons[self.index[name] - len(self.inputs)]

    def is_neuron(self, name: str) -> bool:
        return self.index.get(name, -1) >= len(self.inputs)

    def needed_for(self, names: Iterable[str]) -> set[str]:
        """These nodes, and all that their values depend on, at this step or an earlier one."""
        needed = set(names)
        waiting, followed = list(needed), set()
        for name in filter(self.is_neuron, waiting):
            neuron = self.neuron(name)
            for group in (neuron.sources, neuron.softmax):
                if id(group) not in followed:  # a whole layer shares one tuple
                    followed.add(id(group))
                    nodes = set(group)
                    nodes |= {self.delayed[x].node for x in self.delayed.keys() & nodes}
                    waiting += nodes - needed
                    needed |= nodes
        return needed

    def behind(self, names: Iterable[str]) -> list[Neuron]:
        needed = self.needed_for(names)
        return [neuron for neuron in self.neurons if neuron.name in needed]

    # Numbers

    @cached_property
    def named(self) -> dict[str, Number]:
        return dict(self.params)

    @cached_property
    def tensors(self) -> dict[str, Tensor]:
        return dict(self.arrays)

    def has_value(self, name: str) -> bool:
        """Whether a named number or array is known."""
        return name in self.named or (name in self.tensors and self.tensors[name].is_known)

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """Every name that is used for a number, with a value or without."""
        values = (value for neuron in self.neurons for value in (neuron.bias, *neuron.weights))
        in_slots = [value.name for value in values if isinstance(value, Symbol)]
        in_formulas = [name for neuron in self.neurons for name in neuron.named_in_formula()]
        return tuple(dict.fromkeys(in_slots + in_formulas))

    def resolve(self, value: Value) -> Number | None:
        """The number behind a value, or None if it is not known."""
        if not isinstance(value, Symbol):
            return value
        number = self.named.get(value.name)
        return negative(number) if value.negated and number is not None else number

    def slots(self) -> Iterator[tuple[Slot, Value]]:
        return (pair for neuron in self.neurons for pair in neuron.slots())

    @cached_property
    def parameters(self) -> dict[Parameter, Number | None]:
        """Each weight, bias and named number with its value, in the order of the sums."""
        found: dict[Parameter, Number | None] = {}
        for neuron in self.neurons:
            for slot, value in sorted(neuron.slots(), key=lambda pair: pair[0].source is None):
                if isinstance(value, Symbol):
                    found[value.name] = self.named.get(value.name)
                elif slot.source is not None or neuron.has_bias:
                    found[slot] = value
            singles = (name for name in neuron.named_in_formula() if name not in self.tensors)
            found.update((name, self.named.get(name)) for name in singles)
        return found

    @cached_property
    def is_sketch(self) -> bool:
        """Whether anything is left open, so that the net cannot be run."""
        if self.generic or any(neuron.activation is None for neuron in self.neurons):
            return True
        if any(value is None for n in self.neurons for value in (n.bias, *n.weights)):
            return True
        return not all(map(self.has_value, self.symbols))

    def bind(self, values: Mapping[Parameter, Value]) -> "Network":
        """This net with other values for some names and slots."""
        named = {**self.named, **{key: v for key, v in values.items() if isinstance(key, str)}}
        changes: dict[str, dict[str | None, Value]] = {}
        for key, value in values.items():
            if isinstance(key, Slot):
                changes.setdefault(key.neuron, {})[key.source] = value

        def rebound(neuron: Neuron) -> Neuron:
            if not (new := changes.get(neuron.name)):
                return neuron
            weights = tuple(map(new.get, neuron.sources, neuron.weights))
            if None in new:
                return neuron._replace(weights=weights, bias=new[None], has_bias=True)
            return neuron._replace(weights=weights)

        params = tuple((name, v) for name, v in named.items() if isinstance(v, Number))
        return replace(self, neurons=tuple(map(rebound, self.neurons)), params=params)

    def with_arrays(self, values: Mapping[str, Tensor]) -> "Network":
        """This net with other values for some params that are arrays, and for given inputs."""
        arrays = tuple((name, values.get(name, tensor)) for name, tensor in self.arrays)
        inputs = tuple(n._replace(given=values.get(n.name, n.given)) for n in self.inputs)
        return replace(self, arrays=arrays, inputs=inputs)

    # Labels, which only messages and tables need

    def find(self, word: str) -> str | None:
        """The name of the node that has this name, or else this label."""
        if word in self.index:
            return word
        names = self._labelled.get(one_line(word), [])
        if len(names) > 1:
            raise error(f"'{word}' is the label of {listing(names)}", hint="give one by its name")
        return names[0] if names else None

    def called(self, name: str) -> str:
        """What heads a node's values: its label, if that is plain text and means no other node."""
        label = self.node(name).look.words
        if not label or "$" in label or label in self.index or len(self._labelled[label]) > 1:
            return name
        return label

    @cached_property
    def _labelled(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for node in self.inputs + self.neurons:
            if node.look.words:
                names.setdefault(node.look.words, []).append(node.name)
        return names


# The rows of a net's truth table.


def by_node(row: Any, nodes: Iterable[Input | Neuron]) -> Iterator[Any]:
    """A row has the entries of one node after those of another."""
    start = 0
    for node in nodes:
        yield row[start : start + math.prod(node.shape)]
        start += math.prod(node.shape)


def row_count(network: Network) -> int:
    """How many rows the truth table has. Past the limit, counting stops."""
    if reals := network.real_inputs:
        message = f"there is no table of all rows, since '{reals[0]}' is a real input"
        hint = "check proves a claim about it, plot shows the net, and run gives any one row"
        raise error(message, network.places.get(reals[0]), hint)
    count = 1
    sizes = [len(node.values) for node in network.inputs if not node.onehot]
    for size in (*sizes, *map(len, network.onehot_groups)):
        count = min(count * size, limits.ROWS.most + 1)
    return count


def choices(network: Network) -> Iterator[dict[str, Sequence[Number]]]:
    """What a row chooses, one after another: an input's value, or the hot one of a group."""
    for node in network.inputs:
        if not node.onehot:
            yield {node.name: node.values}
        elif node.onehot[0] == node.name:
            yield {name: [int(name == hot) for hot in node.onehot] for name in node.onehot}


def listed_rows(network: Network) -> Iterator[list[Number]]:
    """Every row of the table. The first input changes slowest."""
    each = list(choices(network))
    names = [name for choice in each for name in choice]
    for chosen in product(*(zip(*choice.values(), strict=True) for choice in each)):
        values = dict(zip(names, chain.from_iterable(chosen), strict=True))
        yield [values[name] for name in network.input_names]
