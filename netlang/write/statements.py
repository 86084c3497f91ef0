"""The IR back into statements, which the `.net` and YAML printers only spell."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from netlang.builder import statements as st
from netlang.builder.attributes import activation_settings, look_settings
from netlang.builder.sets import Names, numbered
from netlang.builder.statements import Settings
from netlang.ir.network import Look, Network, Neuron, Symbol, Value, negate

FEW = 3  # about this many names, neurons or edges still read best one by one


def statements(network: Network) -> list[st.Statement]:
    """All but the expectations, which are text in either format."""
    return list(_Writer(network).statements())


def ranges(names: Sequence[str], generic: Sequence[Names] = ()) -> st.Set:
    """The names with each long run, such as x1, x2 … x9, as a range."""
    members: list[st.Name | st.Range] = []
    i = 0
    while i < len(names):
        if tuple(names[i : i + 3]) in generic:
            length = 3
        elif (length := _run(names, i)) <= FEW:
            length = 1
        last = names[i + length - 1]
        members.append(st.Range(names[i], last) if length > 1 else st.Name(last))
        i += length
    return tuple(members)


def _run(names: Sequence[str], start: int) -> int:
    first = numbered(names[start])
    if not first or not names[start].isidentifier() or first[1] != str(int(first[1])):
        return 1
    length = 1
    while (
        start + length < len(names)
        and names[start + length] == f"{first[0]}{int(first[1]) + length}"
    ):
        length += 1
    return length


def _all_same(values: Sequence[Value]) -> bool:
    return values.count(values[0]) == len(values)


class _Writer:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.layers = {
            layer.members: layer.name
            for layer in network.layers
            if layer.name not in network.index and len(layer.members) > 1
        }
        kinds = {neuron.activation for neuron in network.neurons if not neuron.softmax}
        self.usual = kinds.pop() if len(kinds) == 1 else None
        # Neighbours that have the same sources and activation are written as one, with matrices.
        runs = groupby(
            network.neurons, lambda n: (n.sources, n.activation, n.shows_threshold, n.has_bias)
        )
        self.runs = [list(run) for _, run in runs]
        self.listed = {name for layer in network.layers for name in layer.members}

    def statements(self) -> Iterator[st.Statement]:
        network = self.network
        if network.title is not None:
            yield st.Title(network.title)
        yield from (st.Param(st.Name(name), value) for name, value in network.params)
        for layer in network.layers:
            yield st.Declare(st.Name(layer.name), ranges(layer.members, network.generic))
        if self.usual:
            yield st.Defaults("node", st.attributes(activation_settings(self.usual)))
        nodes: dict[st.Set, Settings] = {}
        for members, settings in (*self._inputs(), *self._neurons(), *self._captions()):
            nodes.setdefault(members, {}).update(settings)
        for first, _, last in network.generic:
            if last not in self.listed:
                nodes.setdefault((st.Range(first, last),), {})
        yield from (
            st.Nodes(members, st.attributes(settings)) for members, settings in nodes.items()
        )
        for run in self.runs:
            yield from self._edges(run)

    def _set(self, names: Names) -> st.Set:
        if len(names) >= FEW and names in self.layers:
            return (st.Name(self.layers[names]),)
        return ranges(names, self.network.generic)

    def _inputs(self) -> Iterator[tuple[st.Set, Settings]]:
        inputs = self.network.inputs
        for values, run in groupby(inputs, lambda node: node.values):
            if values != (0, 1):
                yield self._set(tuple(node.name for node in run)), {"values": list(values)}
        for group in self.network.onehot_groups:
            yield self._set(group), {"values": Symbol("onehot")}

    def _neurons(self) -> Iterator[tuple[st.Set, Settings]]:
        for run in self.runs:
            first = run[0]
            kind = {} if first.softmax or self.usual else activation_settings(first.activation)
            groups = [run] if len(run) >= FEW else [[neuron] for neuron in run]
            for group in groups:
                names, settings = tuple(n.name for n in group), kind | self._biases(group)
                if settings or not self.listed.issuperset(names):  # a mention keeps their order
                    yield self._set(names), settings
        for names in self.network.softmax_groups:
            yield self._set(names), {"activation": "softmax"}

    def _biases(self, alike: list[Neuron]) -> Settings:
        if not alike[0].has_bias:
            weights = (self.network.resolve(w) for neuron in alike for w in neuron.weights)
            # Beside an unknown weight, a bias that is left out would be read as unknown too.
            return {"bias": []} if any(weight is None for weight in weights) else {}
        key = "threshold" if alike[0].shows_threshold else "bias"
        biases = [negate(n.bias) if n.shows_threshold else n.bias for n in alike]
        return {key: biases[0] if _all_same(biases) else biases}

    def _captions(self) -> Iterator[tuple[st.Set, Settings]]:
        for things in (self.network.layers, self.network.inputs, self.network.neurons):
            for thing in things:
                if look := look_settings(thing.look):
                    yield (st.Name(thing.name),), look
        for neuron in self.network.neurons:
            if neuron.part is not None:
                yield (st.Name(neuron.name),), {"part": neuron.part}

    def _edges(self, run: list[Neuron]) -> Iterator[st.Edges]:
        sources, targets = run[0].sources, tuple(neuron.name for neuron in run)
        if not sources:
            return
        rows = tuple(neuron.weights for neuron in run)
        styles = {look for neuron in run for look in neuron.edge_looks or [Look()]}
        uniform = all(row == rows[0] for row in rows) and _all_same(rows[0])
        if len(styles) > 1 or (not uniform and len(targets) == 1 and len(sources) <= FEW):
            for neuron in run:
                each = neuron.edge_looks or [Look()] * len(sources)
                for source, weight, look in zip(sources, neuron.weights, each, strict=True):
                    yield self._edge((source,), (neuron.name,), weight, look)
        else:
            matrix = st.Matrix(rows) if len(rows) > 1 else list(rows[0])
            yield self._edge(sources, targets, rows[0][0] if uniform else matrix, styles.pop())

    def _edge(self, sources: Names, targets: Names, weight: st.Setting, look: Look) -> st.Edges:
        settings = ({} if weight is None else {"weight": weight}) | look_settings(look)
        return st.Edges((self._set(sources), self._set(targets)), st.attributes(settings))
