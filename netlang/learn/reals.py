"""A claim about real inputs: solve it at some points, and add each point where the proof fails.

No number of points puts a line exactly where the claim has it, so lines come from its comparisons.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import combinations, count, islice, product

import numpy as np

from netlang import limits
from netlang.claims.check import Verdict, how_closely, prove
from netlang.claims.claim import blamed_on
from netlang.claims.samples import samples
from netlang.engine.forward import Program
from netlang.engine.integers import integers, whole_type
from netlang.errors import Diagnostic, counted, note, spelt, spelt_command
from netlang.ir.complete import CompleteNeuron, complete
from netlang.ir.network import Expectation, Network, Neuron, Parameter, Slot, Value
from netlang.learn import inequalities
from netlang.learn.elimination import whole
from netlang.learn.fit import with_tolerances
from netlang.learn.hidden import is_free
from netlang.learn.highs import Undecided
from netlang.learn.inequalities import System, levels_of
from netlang.learn.outcomes import NotFound, Outcome, Refuted, Solved
from netlang.learn.separation import Conflict, smallest
from netlang.learn.thresholds import require_bare, with_hidden
from netlang.learn.unknowns import is_linear_neuron, unknowns
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.evaluation import EXACT, Kind, evaluate
from netlang.maths.formula import COMPARISONS, LOGIC, Formula, is_truth, substituted
from netlang.maths.numbers import Number, real
from netlang.maths.scaling import Scaled
from netlang.progress import Clock

# The comparisons in a claim, each as a line that one threshold neuron can draw.

# A weight for each input, and then a bias. As a comparison, it says that this sum is above 0.
Sum = tuple[Fraction, ...]

PIECES = limits.Limit("solving", 2**12, "pieces in a comparison", "write it with fewer abs and if")


def comparisons(network: Network) -> list[Sum]:
    """In the order written. A claim that is linear piece by piece hangs on these alone."""
    inputs, kind = network.input_names, _Sums(len(network.inputs))
    given = {x: [(*(Fraction(x == other) for other in inputs), Fraction(0))] for x in inputs}
    for rule in network.expectations:
        for formula in rule.formulas:
            evaluate(formula, given, kind)
    return list(kind.found)


def negated(total: Sum) -> Sum:
    return tuple(-factor for factor in total)


class _Sums(Kind[list[Sum]]):
    """Sums of which, at any point, a value equals one. A curve has none."""

    def __init__(self, inputs: int) -> None:
        self.zeros = (Fraction(0),) * inputs
        self.found: dict[Sum, None] = {}

    def number(self, number: Number | float) -> list[Sum]:
        return [(*self.zeros, Fraction(number))]

    def choose(
        self, test: list[Sum], then: Callable[[], list[Sum]], otherwise: Callable[[], list[Sum]]
    ) -> list[Sum]:
        if len(test) == 1 and test[0][:-1] == self.zeros:  # the other branch may have no value
            return then() if test[0][-1] > 0 else otherwise()
        self._compare(">", test)
        return then() + otherwise()

    def apply(self, operator: str, operands: Sequence[list[Sum]]) -> list[Sum]:
        if all(len(sums) == 1 and sums[0][:-1] == self.zeros for sums in operands):
            return self.number(EXACT.apply(operator, [real(sums[0][-1]) for sums in operands]))
        if operator in COMPARISONS:
            self._compare(operator, _combined("+", [operands[0], _combined("-", operands[1:])]))
            return self.number(0) + self.number(1)
        if operator in (*LOGIC, "count"):
            return self.by_meaning(operator, operands) or self.number(0) + self.number(1)
        return _combined(operator, operands)

    def _compare(self, operator: str, differences: list[Sum]) -> None:
        """a ≤ b is the same question as a > b, with the other answer."""
        for piece in (piece for piece in differences if any(piece[:-1])):
            above = tuple(map(Fraction, whole(list(piece))))
            if operator not in ("<", ">="):
                self.found[above] = None
            if operator not in (">", "<="):
                self.found[negated(above)] = None


def _combined(operator: str, operands: Sequence[list[Sum]]) -> list[Sum]:
    if operator in ("min", "max"):
        return [piece for operand in operands for piece in operand]
    if operator == "-":
        return list(map(negated, operands[0]))
    if operator == "abs":
        return operands[0] + list(map(negated, operands[0]))

    def paired(lefts: list[Sum], rights: list[Sum]) -> list[Sum]:
        PIECES.check(len(lefts) * len(rights))
        pairs = product(lefts, rights)
        return list({piece: None for a, b in pairs for piece in _arithmetic(operator, a, b)})

    return reduce(paired, operands) if operator in ("+", "*", "/") else []


def _arithmetic(operator: str, a: Sum, b: Sum) -> Iterator[Sum]:
    """The result, if it is linear."""
    if operator == "+":
        yield tuple(x + y for x, y in zip(a, b, strict=True))
    elif operator == "*" and not any(a[:-1]):
        yield tuple(a[-1] * y for y in b)
    elif operator == "*" and not any(b[:-1]):
        yield tuple(x * b[-1] for x in a)
    elif operator == "/" and b[-1] and not any(b[:-1]):
        yield tuple(x / b[-1] for x in a)


def asking(network: Network, neuron: Neuron, comparison: Sum, clock: Clock) -> Network | None:
    """With a neuron that tells whether the comparison holds: by firing, or if ties fire, by not."""
    fires_on_ties = levels_of(network, neuron)[1] == 1
    return along(network, neuron, negated(comparison) if fires_on_ties else comparison, clock)


def along(network: Network, neuron: Neuron, total: Sum, clock: Clock) -> Network | None:
    """With the smallest numbers that make the neuron's sum a positive multiple of `total`."""
    keys, count = unknowns(network, [neuron]), len(network.inputs)
    points = np.eye(count + 1, count, dtype=int)  # a step along each input, and then the origin
    columns = {name: Scaled(integers(points[:, i])) for i, name in enumerate(network.input_names)}
    (sums,), scale = inequalities.sums(network, [neuron], columns, keys)
    own = sums.astype(object)
    own[:-1] -= own[-1]  # which leaves its weights, and then its bias, in terms of the unknowns
    wanted = whole(list(total))
    first = int(np.flatnonzero(wanted)[0])
    crossed = own * wanted[first] - np.outer(wanted, own[first])  # 0, if they are in proportion
    matrix = np.vstack([own[first] * np.sign(wanted[first]), crossed, -crossed])
    rows = np.arange(len(matrix))
    matrix = matrix.astype(whole_type(abs(matrix).max()))
    found = smallest(System(keys, scale, matrix, rows == 0, rows == 0, rows, rows), clock)
    if isinstance(found, Conflict):
        return None
    return network.bind(dict(zip(keys, found.values, strict=True)))


# The search.

FIRST_POINTS = 64
# The hunt for a line that is not among the comparisons may never end, so it is cut short.
MOST_POINTS, HUNT_SECONDS = 8, 3
MOST_TRIES = 200  # of ways to share the comparisons out among hidden neurons
MOST_CROSSING = 6  # comparisons, whose regions each get a neuron
OTHER_TIE = {"step": "step_ge", "step_ge": "step", "sign": "sign_ge", "sign_ge": "sign"}


def pinned(network: Network, points: Sequence[Sequence[Number]]) -> Network:
    """With single rows at these points in place of each rule."""
    rows = [each for each in network.expectations if each.inputs is not None]
    for rule in network.rules:
        for point in points:
            values = dict(zip(network.input_names, (Fraction(x) for x in point), strict=True))
            goals: list[Formula] = []
            for name, formula in zip(rule.neurons, rule.formulas, strict=True):
                with blamed_on(rule):
                    is_false = evaluate(formula, values) == 0 and is_truth(formula)
                goals.append(network.neuron(name).off if is_false else substituted(formula, values))
            rows.append(replace(rule, formulas=tuple(goals), inputs=tuple(point)))
    return replace(network, expectations=tuple(rows))


class RealSearch:
    """`on_rows` solves a sketch whose expectations are single rows."""

    def __init__(self, network: Network, on_rows: Callable[[Network], Outcome], clock: Clock):
        self.network, self.on_rows, self.clock = network, on_rows, clock
        self.points = list(samples(network, FIRST_POINTS))

    @cached_property
    def comparisons(self) -> list[Sum]:
        return comparisons(self.network)

    def solve(self, sketch: Network) -> Outcome:
        waiting = [neuron for neuron in sketch.neurons if unknowns(sketch, [neuron])]
        hidden = [neuron for neuron in waiting if neuron.name not in sketch.outputs]
        if hidden and len(sketch.columns) == 3 and all(n.column == 1 for n in hidden):
            return self._layered(sketch, hidden)
        if any(map(is_linear_neuron, waiting)) or not _see_inputs(sketch, waiting):
            return self._refined(sketch)
        drawn = self._lines(sketch, waiting)
        if drawn is not None and isinstance(found := self._refined(drawn), Solved | NotFound):
            return found
        return self._refined(sketch)

    def fewest(self) -> Outcome:
        """Start with a hidden neuron for each comparison, and drop those that are not missed."""
        require_bare(self.network)
        lone = self.solve(self.network)
        if isinstance(lone, Solved):
            return lone.noting(note("no hidden neuron is needed"))
        kept = self.comparisons
        best = self._with_neurons_for(kept)
        if not isinstance(best, Solved):
            return self._with_regions() or best
        for comparison in self.comparisons:
            fewer = [other for other in kept if other != comparison]
            if fewer and isinstance(found := self._with_neurons_for(fewer), Solved):
                best, kept = found, fewer
        neurons = counted(len(kept), "hidden neuron")
        if len(kept) == 2 and isinstance(lone, Refuted):
            return best.noting(note(f"{neurons} are the fewest, since one line will not do"))
        remark = f"{neurons}, each for a comparison in the claim; this may not be the smallest net"
        return best.noting(note(remark))

    def _with_regions(self) -> Solved | None:
        """Where lines cross, as in `a > 0 xor b > 0`, a second layer tells the regions apart."""
        if not 2 <= len(self.comparisons) <= MOST_CROSSING:
            return None
        regions = list(product((1, -1), repeat=len(self.comparisons)))
        best = self._with_neurons_in(regions)
        if not isinstance(best, Solved):
            return None
        outputs = [n for n in complete(best.network) if n.name in best.network.outputs]
        used = [region for i, region in enumerate(regions) if any(_fires(n, i) for n in outputs)]
        if used and isinstance(found := self._with_neurons_in(used), Solved):
            best = found
        remark = (
            "no net was found with one hidden layer, so the first of two makes the claim's"
            " comparisons, and the second picks out regions; this may not be the smallest net"
        )
        return best.noting(note(remark))

    def _with_neurons_in(self, regions: list[tuple[int, ...]]) -> Outcome:
        """A region has 1 for each neuron of the first layer that fires there, and else −1."""
        sketch = with_hidden(self.network, len(self.comparisons), len(regions))
        lines, pickers = sketch.columns[1:3]
        for name, comparison in zip(lines, self.comparisons, strict=True):
            sketch = asking(sketch, sketch.neuron(name), comparison, self.clock) or sketch
        values: dict[Parameter, Value] = {}
        for name, region in zip(pickers, regions, strict=True):
            off = sketch.neuron(name).off
            values |= {Slot(name, x): 2 * side for x, side in zip(lines, region, strict=True)}
            values[Slot(name)] = 1 - 2 * (region.count(1) - off * region.count(-1))
        return self._refined(sketch.bind(values))

    def _with_neurons_for(self, chosen: list[Sum]) -> Outcome:
        sketch = with_hidden(self.network, max(1, len(chosen)))
        return self._layered(sketch, list(map(sketch.neuron, sketch.columns[1])), chosen)

    def _layered(
        self, sketch: Network, hidden: list[Neuron], chosen: list[Sum] | None = None
    ) -> Outcome:
        chosen = self.comparisons if chosen is None else chosen
        if not chosen and not isinstance(self._refined(_silenced(sketch, hidden)), Solved):
            return NotFound(
                "No net was found: the claim has no linear comparison for a hidden neuron to make."
                f" That is not a proof. {spelt_command('train')} can come near it, from data."
            )
        for trial in islice(self._shared_out(sketch, hidden, chosen), MOST_TRIES):
            found = self._refined(_silenced(trial, hidden))
            if isinstance(found, Solved | NotFound):
                return found
        advice = ""
        if len(hidden) < len(chosen):
            advice = f" Try {len(chosen)} hidden neurons, one for each."
        elif 2 <= len(chosen) <= MOST_CROSSING:
            advice = f" With no hidden layer written, {spelt('hidden', 'auto')} also tries two."
        return NotFound(
            f"No net was found whose hidden neurons make the claim's"
            f" {counted(len(chosen), 'comparison')}, or some of them."
            f" That is not a proof, since other lines were not tried.{advice}"
        )

    def _shared_out(
        self, sketch: Network, hidden: list[Neuron], chosen: list[Sum]
    ) -> Iterator[Network]:
        """The sketch, with comparisons for its hidden neurons. Free ones need no other order."""
        if not (hidden and chosen):
            yield sketch
        elif is_free(sketch):
            for some in combinations(chosen, min(len(hidden), len(chosen))):
                trial = sketch
                for neuron, comparison in zip(hidden, some, strict=False):
                    trial = asking(trial, neuron, comparison, self.clock) or trial
                yield trial
        else:
            for comparison in chosen:
                if drawn := asking(sketch, hidden[0], comparison, self.clock):
                    rest = [other for other in chosen if other != comparison]
                    yield from self._shared_out(drawn, hidden[1:], rest)
            yield from self._shared_out(sketch, hidden[1:], chosen)

    def _lines(self, sketch: Network, neurons: list[Neuron]) -> Network | None:
        """With each neuron on the comparison that meets its own rules, if each has one."""
        sums = [total for each in self.comparisons for total in (each, negated(each))]
        for neuron in neurons:
            trials = (along(sketch, neuron, total, self.clock) for total in sums)
            right = next((t for t in trials if t and self._is_right(t, neuron.name)), None)
            if right is None:
                return None
            sketch = right
        return sketch

    def _is_right(self, network: Network, name: str) -> bool:
        layers = (network.layers[0], network.layers[-1]._replace(members=(name,)))
        alone = replace(network, neurons=(network.neuron(name),), layers=layers)
        return not any(
            self._proof(alone, replace(rule, neurons=(name,), formulas=(formula,))).failed
            for rule in network.rules
            for asked, formula in zip(rule.neurons, rule.formulas, strict=True)
            if asked == name
        )

    def _proof(self, network: Network, rule: Expectation) -> Verdict:
        if not self.clock.left:
            raise Undecided
        return prove(Program(network), rule, self.clock.left)

    def _refined(self, sketch: Network) -> Outcome:
        """Behind known thresholds, or with linear outputs, a finite number of points settles it."""
        waiting = [neuron for neuron in sketch.neurons if unknowns(sketch, [neuron])]
        hunt, most = Clock(HUNT_SECONDS), MOST_POINTS + len(unknowns(sketch, waiting))
        is_endless = not _are_finite(sketch, waiting)
        ties = self._about_ties(sketch, waiting) if is_endless else ""
        for added in count():
            found = self.on_rows(pinned(sketch, self.points))
            if isinstance(found, Refuted):  # what a bias would do is known only at these points
                return found._replace(unbiased=())
            if not isinstance(found, Solved):
                return found
            found = found._replace(network=replace(found.network, expectations=sketch.expectations))
            found = with_tolerances(found)
            verdicts = [self._proof(found.network, rule) for rule in found.network.rules]
            wrong = [each.evaluation.values for v in verdicts for each in v.failures]
            if not wrong:
                return _unless_doubted(found, verdicts)
            if is_endless and (ties or added >= most or not hunt.left):
                break
            self.points += ([Fraction(row[name]) for name in sketch.input_names] for row in wrong)
        return NotFound(
            f"No net was found. One fits the {counted(len(self.points), 'point')}"
            f" tried, but fails at another. That is not a proof.{ties}"
        )

    def _about_ties(self, sketch: Network, neurons: list[Neuron]) -> str:
        """A step cannot fire on its own line, and no finite set of points shows that."""
        activation = neurons[0].activation if neurons else None
        other = OTHER_TIE.get(activation.name) if activation else None
        if other is None or len(sketch.neurons) > 1:
            return ""
        changed = replace(sketch, neurons=(neurons[0]._replace(activation=ACTIVATIONS[other]),))
        if self._lines(changed, list(changed.neurons)) is None:
            return ""
        return f" With {other}, which settles a tie the other way, there is one."


def _fires(output: CompleteNeuron, region: int) -> bool:
    """When of all its sources, which share its activation, that region's alone does."""
    levels = [1 if i == region else output.activation.off for i in range(len(output.weights))]
    terms = (Fraction(w) * level for w, level in zip(output.weights, levels, strict=True))
    return output.activation(sum(terms, Fraction(output.bias))) == 1


def _see_inputs(network: Network, neurons: list[Neuron]) -> bool:
    return not any(network.is_neuron(source) for n in neurons for source in n.sources)


def _are_finite(network: Network, neurons: list[Neuron]) -> bool:
    """Whether they meet equations, or have sources that take only so many values."""
    sources = (network.node(source) for neuron in neurons for source in neuron.sources)
    return all(map(is_linear_neuron, neurons)) or all(
        node.activation and node.activation.is_threshold
        if isinstance(node, Neuron)
        else not node.reals
        for node in sources
    )


def _silenced(network: Network, hidden: list[Neuron]) -> Network:
    """Hidden neurons that are left over get weights of 0."""
    spare = unknowns(network, (network.neuron(neuron.name) for neuron in hidden))
    return network.bind({k: -1 if isinstance(k, Slot) and k.source is None else 0 for k in spare})


def _unless_doubted(found: Solved, verdicts: list[Verdict]) -> Outcome:
    doubt = next((verdict.doubt for verdict in verdicts if verdict.doubt), None)
    if doubt is None:
        proved = "proved for all the real values that the inputs allow"
        return found.noting(note(proved + how_closely(verdicts)))
    unproved = (
        f"fits the {counted(doubt.sampled, 'point')} tried, but is not proved: {doubt.reason}"
    )
    if found.fits:  # an equation that holds at so many points is worth having
        remark = Diagnostic(f"this net {unproved}", hint=doubt.hint, severity="failed")
        return found._replace(is_proved=False).noting(remark)
    return NotFound(f"A net {unproved}; {doubt.hint}.")
