"""The IR back into statements, which the `.net` and YAML printers only spell."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from netlang.builder import statements as st
from netlang.builder.attributes import activation_settings, look_settings
from netlang.builder.functions import Functions
from netlang.builder.sets import Names, numbered
from netlang.builder.statements import Settings
from netlang.ir.layers import DenseLayer
from netlang.ir.network import Input, Look, Network, Neuron, Symbol, negate
from netlang.maths.activations import ACTIVATIONS
from netlang.write.equations import define, equation, is_equation

FEW = 3  # about this many names, neurons or edges still read best one by one


def statements(network: Network) -> list[st.Statement]:
    """All but the expectations, which are text in either format."""
    return list(_Writer(network).statements())


def _values_of(node: Input) -> st.Setting:
    return node.reals or list(node.values)


def ranges(names: Sequence[str], generic: Sequence[Names] = ()) -> st.Set:
    """The names with each long run, such as x1, x2 … x9, as a range."""
    members: list[st.Name | st.Range] = []
    i = 0
    while i < len(names):
        length = 3 if tuple(names[i : i + 3]) in generic else _run(names, i)
        last = names[i + length - 1]
        members.append(st.Range(names[i], last) if length > 1 else st.Name(last))
        i += length
    return tuple(members)


def _run(names: Sequence[str], start: int) -> int:
    """How many names from here on make one range, or 1 if they are too few for that."""
    stem, digits = numbered(names[start]) or ("", "")
    if not (digits and names[start].isidentifier()) or digits != str(int(digits)):
        return 1
    length = 1
    while start + length < len(names) and names[start + length] == f"{stem}{int(digits) + length}":
        length += 1
    return length if length > FEW else 1


def _kind(neuron: Neuron) -> object:
    return neuron.sources, neuron.activation, neuron.shows_threshold, neuron.has_bias


def _all_same(values: Sequence[object]) -> bool:
    return values.count(values[0]) == len(values)


class _Writer:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.layers = {
            layer.members: layer.name
            for layer in network.layers
            if layer.name not in network.index and len(layer.members) > 1
        }
        self.equations = [neuron for neuron in network.neurons if is_equation(neuron, network)]
        named = {neuron.name for neuron in self.equations}
        self.wired = [neuron for neuron in network.neurons if neuron.name not in named]
        kinds = {neuron.activation for neuron in self.wired if not neuron.softmax}
        self.usual = kinds.pop() if len(kinds) == 1 else None
        # Neighbours that have the same sources and activation are written as one, with matrices.
        runs = (list(run) for _, run in groupby(self.wired, _kind))
        self.runs = [DenseLayer(run, run[0].sources) for run in runs]
        self.has_biases = any(neuron.has_bias for neuron in network.neurons)
        self.listed = {name for layer in network.layers for name in layer.members}

    def statements(self) -> Iterator[st.Statement]:
        network = self.network
        if network.title is not None:
            yield st.Title(network.title)
        yield from (st.Param(st.Name(name), value) for name, value in network.params)
        for name in self._open_params():
            yield st.Param(st.Name(name), None)
        for layer in network.layers:
            yield st.Declare(st.Name(layer.name), ranges(layer.members, network.generic))
        if self.usual:
            yield st.Defaults("node", st.attributes(activation_settings(self.usual)))
        yield from map(define, network.functions)
        functions = Functions(network.functions)
        equations = [equation(neuron, network, functions) for neuron in self.equations]
        nodes: dict[st.Set, Settings] = {}
        if equations and any(neuron.name not in self.listed for neuron in self.wired):
            # Neurons that no layer lists are in the order of their first statements.
            loose = tuple(n.name for n in network.neurons if n.name not in self.listed)
            nodes[ranges(loose)] = {}
        else:
            yield from equations
            equations = []
        for members, settings in (*self._inputs(), *self._neurons(), *self._captions()):
            nodes.setdefault(members, {}).update(settings)
        for first, _, last in network.generic:
            if last not in self.listed:
                nodes.setdefault((st.Range(first, last),), {})
        yield from (
            st.Nodes(members, st.attributes(settings)) for members, settings in nodes.items()
        )
        for run in self.runs:
            for edges in self._by_delay(run):
                yield from self._edges(edges)
        yield from equations

    def _open_params(self) -> list[str]:
        """The names without a value that an equation uses, and so must be declared."""
        names: list[str] = []
        for neuron in self.equations:
            names += (x.name for x in (*neuron.weights, neuron.bias) if isinstance(x, Symbol))
            names += neuron.named_in_formula()
        return [name for name in dict.fromkeys(names) if name not in self.network.named]

    def _set(self, names: Names) -> st.Set:
        if len(names) >= FEW and names in self.layers:
            return (st.Name(self.layers[names]),)
        return ranges(names, self.network.generic)

    def _inputs(self) -> Iterator[tuple[st.Set, Settings]]:
        inputs = self.network.inputs
        for values, run in groupby(inputs, _values_of):
            if values != [0, 1]:
                yield self._set(tuple(node.name for node in run)), {"values": values}
        for group in self.network.onehot_groups:
            yield self._set(group), {"values": Symbol("onehot")}

    def _neurons(self) -> Iterator[tuple[st.Set, Settings]]:
        for run in (layer.neurons for layer in self.runs):
            first = run[0]
            kind = {} if first.softmax or self.usual else activation_settings(first.activation)
            groups = [run] if len(run) >= FEW else [[neuron] for neuron in run]
            for group in groups:
                names, settings = tuple(n.name for n in group), kind | self._biases(group)
                if settings or not self.listed.issuperset(names):  # a mention keeps their order
                    yield self._set(names), settings
        for neuron in self.equations:
            if neuron.activation and neuron.activation.name == "leaky_relu":
                usual = activation_settings(self.usual).get(
                    "slope", ACTIVATIONS["leaky_relu"].slope
                )
                if neuron.activation.slope != usual:
                    yield (st.Name(neuron.name),), {"slope": neuron.activation.slope}
        for names in self.network.softmax_groups:
            yield self._set(names), activation_settings(self.network.neuron(names[0]).activation)

    def _biases(self, alike: Sequence[Neuron]) -> Settings:
        if not alike[0].has_bias:
            weights = (self.network.resolve(w) for neuron in alike for w in neuron.weights)
            # Beside an unknown weight, a bias that is left out would be read as unknown too,
            # and beside other biases as forgotten.
            return {"bias": []} if self.has_biases or None in weights else {}
        key = "threshold" if alike[0].shows_threshold else "bias"
        biases = [negate(n.bias) if n.shows_threshold else n.bias for n in alike]
        return {key: biases[0] if _all_same(biases) else biases}

    def _captions(self) -> Iterator[tuple[st.Set, Settings]]:
        for things in (self.network.layers, self.network.inputs, self.network.neurons):
            for thing in things:
                if look := look_settings(thing.look):
                    yield (st.Name(thing.name),), look
        for delay in self.network.delays:
            if delay.start != 0:
                yield (st.Name(delay.node),), {"start": delay.start}
        for neuron in self.network.neurons:
            if neuron.part is not None:
                yield (st.Name(neuron.name),), {"part": neuron.part}

    def _by_delay(self, run: DenseLayer[Neuron]) -> Iterator[DenseLayer[Neuron]]:
        """One arrow has one delay."""
        start = 0
        for _, sources in groupby(run.sources, self._delay):
            own = slice(start, start + len(list(sources)))
            neurons = [
                n._replace(
                    sources=n.sources[own], weights=n.weights[own], edge_looks=n.edge_looks[own]
                )
                for n in run.neurons
            ]
            yield DenseLayer(neurons, neurons[0].sources)
            start = own.stop

    def _delay(self, source: str) -> int:
        return self.network.delayed[source].steps if source in self.network.delayed else 0

    def _edges(self, run: DenseLayer[Neuron]) -> Iterator[st.Edges]:
        sources, rows = run.sources, run.weights
        styles = {look for neuron in run.neurons for look in neuron.edge_looks or [Look()]}
        is_uniform = _all_same(rows) and _all_same(rows[0])
        if len(styles) > 1 or (not is_uniform and len(rows) == 1 and len(sources) <= FEW):
            for neuron in run.neurons:
                each = neuron.edge_looks or [Look()] * len(sources)
                for source, weight, look in zip(sources, neuron.weights, each, strict=True):
                    yield self._edge((source,), (neuron.name,), weight, look)
        else:
            matrix = st.Matrix(rows) if len(rows) > 1 else list(rows[0])
            yield self._edge(sources, run.names, rows[0][0] if is_uniform else matrix, styles.pop())

    def _edge(self, sources: Names, targets: Names, weight: st.Setting, look: Look) -> st.Edges:
        settings = ({} if weight is None else {"weight": weight}) | look_settings(look)
        if steps := self._delay(sources[0]):
            settings["delay"] = steps
            sources = tuple(self.network.delayed[source].node for source in sources)
        return st.Edges((self._set(sources), self._set(targets)), st.attributes(settings))
