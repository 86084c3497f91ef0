"""Nets as parts: each call becomes the statements that would spell the part out in place."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import count

from netlang import limits
from netlang.builder import statements as st
from netlang.builder.findings import Findings
from netlang.builder.sets import Sets
from netlang.errors import Span, counted, error, listing
from netlang.ir.network import Look, Network, Neuron
from netlang.maths.numbers import Number, negative, simplest

Signal = str | Number  # what feeds an input of a part: a node, or a constant
FindPart = Callable[[st.Call], Network]
DISCARD = "_"


class Parts:
    def __init__(self, find: FindPart, sets: Sets, findings: Findings) -> None:
        self.find, self.sets, self.findings = find, sets, findings
        self.statements: list[st.Statement] = []
        self.made: dict[str, Span | None] = {}
        self._parts: dict[int, Network] = {}
        self._weights = 0

    def spelt_out(self, call: st.Call) -> list[st.Statement]:
        self.statements = []
        results = [
            name
            for member in call.results
            for name in ([DISCARD] if member[0] == DISCARD else self.sets.expand((member,)))
        ]
        owner = next((name for name in results if name != DISCARD), None)
        if owner is None:
            raise error("this discards every output", call.span, "name at least one")
        inputs = set(self.sets.layers.get("input", ()))
        for name in results:
            if name in inputs:
                message = f"'{name}' is an input, so no part can give it"
                raise error(message, call.span, "pick a new name")
        # Built first, so that Python's stack never holds nested calls and nested parts at once.
        self._parts = {id(each): self.find(each) for each in call.with_nested()}
        self._place(call, results, owner, owner, count(1))
        return self.statements

    def _place(
        self, call: st.Call, results: Sequence[str], prefix: str, owner: str, serial: Iterator[int]
    ) -> None:
        part = self._parts[id(call)]
        signals = [s for argument in call.arguments for s in self._signals(argument, owner, serial)]
        for given, wanted, noun in (
            (signals, part.input_names, "input"),
            (results, part.outputs, "output"),
        ):
            if len(given) != len(wanted):
                message = f"'{part.name}' has {counted(len(wanted), noun)}, not {len(given):,}"
                hint = f"its {noun}s are {listing(wanted)}"
                hint += "; name them all on the left of '=', or write _" * (noun == "output")
                raise error(message, call.span, hint)
        kept = {
            output: name
            for output, name in zip(part.outputs, results, strict=True)
            if name != DISCARD
        }
        names = {n.name: kept.get(n.name, f"{prefix}.{n.name}") for n in part.behind(kept)}
        feeds: dict[str, Signal] = {**dict(zip(part.input_names, signals, strict=True)), **names}
        limits.NEURONS.check(len(self.made) + len(names), call.span)
        for name in names:
            neuron = part.neuron(name)
            if name in kept:
                neuron = neuron._replace(look=Look())
            is_result = names[name] in results and prefix == owner
            self._neuron(part, neuron._replace(part=None if is_result else owner), feeds, call.span)
        for i, group in enumerate(part.softmax_groups):
            if group[0] in names:
                members = tuple(st.Name(names[name], call.span) for name in group)
                softmax = (st.Attribute("activation", "softmax", call.span),)
                self.statements.append(
                    st.Declare(st.Name(f"{prefix}.softmax{i + 1}"), members, softmax)
                )

    def _signals(
        self, argument: st.Argument, owner: str, serial: Iterator[int]
    ) -> Sequence[Signal]:
        if isinstance(argument, st.Literal):
            return [argument.number]
        if not isinstance(argument, st.Call):
            return self.sets.expand((argument,))
        name = f"{owner}.{argument.part.text}{next(serial)}"
        self._place(argument, [name], name, owner, serial)
        return [name]

    def _neuron(
        self, part: Network, neuron: Neuron, feeds: dict[str, Signal], span: Span | None
    ) -> None:
        name, activation = str(feeds[neuron.name]), neuron.activation
        if name in self.made:
            self.findings.twice(f"'{name}'", span, self.made[name])
            return
        self.made[name] = span
        bias, weights = part.resolve(neuron.bias) or 0, dict[str, Number]()
        for source, value in zip(neuron.sources, neuron.weights, strict=True):
            signal, weight = feeds[source], part.resolve(value) or 0
            if not isinstance(signal, str):
                bias = simplest(Fraction(bias) + Fraction(weight) * Fraction(signal))
            elif signal in weights:  # as in nand(n, n)
                weights[signal] = simplest(Fraction(weights[signal]) + Fraction(weight))
            else:
                weights[signal] = weight
        self._weights += len(weights)
        limits.WEIGHTS.check(self._weights, span)
        looks = {"label": neuron.look.label, "color": neuron.look.color, "part": neuron.part}
        settings: dict[str, st.Setting] = {
            key: text for key, text in looks.items() if text is not None
        }
        if neuron.shows_threshold:
            settings["threshold"] = negative(bias)
        elif neuron.has_bias or bias or not weights:
            settings["bias"] = bias
        if activation and not neuron.softmax:
            settings["activation"] = activation.name
            settings |= {"slope": activation.slope} if activation.name == "leaky_relu" else {}
        target = (st.Name(name, span),)
        attributes = tuple(st.Attribute(key, value, span) for key, value in settings.items())
        self.statements.append(st.Nodes(target, attributes, inherits=False))
        if weights:
            sources = tuple(st.Name(source, span) for source in weights)
            row = (st.Attribute("weight", list(weights.values()), span),)
            self.statements.append(st.Edges((sources, target), row, span, inherits=False))
