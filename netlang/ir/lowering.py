"""A net as equations, neuron by neuron: z = w₁x₁ + w₂x₂ + b, and then h = f(z).

Whatever computes reads these, and so need not ask what kind of node it has.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from netlang.ir.complete import CompleteNeuron
from netlang.ir.network import Neuron
from netlang.maths.activations import ACTIVATIONS, Activation
from netlang.maths.arrays import array
from netlang.maths.equations import Equation, made_up
from netlang.maths.formula import Formula, Operation, Variable, apply
from netlang.maths.primitives import exp, log


def sum_name(node: str) -> str:
    return made_up("z", node)


def lowered(neurons: Sequence[CompleteNeuron], as_in_books: bool = False) -> list[Equation]:
    """In books, a bare formula is one equation, and a softmax has no steps on the way."""
    named = {neuron.name: neuron for neuron in neurons}
    equations: list[Equation] = []
    for neuron in neurons:
        name, group = neuron.name, neuron.softmax
        if as_in_books and not has_sum(neuron):
            equations.append(Equation(name, sum_of(neuron), (name,)))
        elif not group:
            value = activated(neuron.activation, Variable(sum_name(name)))
            equations += [_sum(neuron), Equation(name, value, (name,))]
        elif name in named:  # the first of a group works out all of it
            equations += (_sum(named.pop(member)) for member in group)
            shared_out = _argmax if neuron.activation.is_argmax else _softmax
            equations += shared_out(group, as_in_books)
    return equations


def has_sum(neuron: Neuron | CompleteNeuron) -> bool:
    """Or else it is a formula and nothing more."""
    return neuron.formula is None or neuron.activation is None or neuron.activation.slope != 1


def is_weighted_sum(formula: Formula) -> bool:
    return isinstance(formula, Operation) and formula.operator == "dot"


def sum_of(neuron: CompleteNeuron) -> Formula:
    """What goes into its activation. A bias is the weight of a constant 1."""
    if neuron.formula is not None:
        return neuron.formula
    return apply("dot", *neuron.weights, neuron.bias, *map(Variable, neuron.sources), 1)


def activated(activation: Activation, total: Formula) -> Formula:
    """A softmax or an argmax takes an array of sums."""
    if activation.of_layer:
        return apply(activation.name, total)
    return total if activation.slope == 1 else activation.function(total)


def _sum(neuron: CompleteNeuron) -> Equation:
    return Equation(sum_name(neuron.name), sum_of(neuron), (neuron.name,))


def _softmax(group: tuple[str, ...], as_in_books: bool) -> Iterator[Equation]:
    sums = [Variable(sum_name(name)) for name in group]
    if as_in_books:
        powers = apply("+", *map(exp, sums))
        for name, z in zip(group, sums, strict=True):
            yield Equation(name, exp(z) / powers, group, slopes=partial(_jacobian, name, group))
        return
    # Taking the largest sum off them all changes no share, and keeps exp from overflowing.
    peak, total = _peak(group), _denominator(group)
    yield Equation(peak.name, apply("peak", *sums), group)
    yield Equation(total.name, apply("+", *(exp(z - peak) for z in sums)), group)
    for name, z in zip(group, sums, strict=True):
        yield Equation(name, exp(z - peak) / total, (name,))


def _jacobian(name: str, group: tuple[str, ...]) -> dict[str, Formula]:
    """Every sum of a softmax moves every share."""
    own = Variable(name)
    return {sum_name(x): own * (1 - own) if x == name else -own * Variable(x) for x in group}


def log_chances(neuron: Neuron) -> list[Formula]:
    """Of each class that an output stands for. A lone sigmoid has a second one, for being off.

    They come from the sums, since a chance that has been rounded to 0 has no logarithm.
    """
    z, softplus = Variable(sum_name(neuron.name)), ACTIVATIONS["softplus"].function
    if neuron.softmax:
        return [z - _peak(neuron.softmax) - log(_denominator(neuron.softmax))]
    if neuron.activation == ACTIVATIONS["softmax"]:  # of an array
        below = z - array("peak of", z, axis=(-1,), keepdims=True)
        return [below - log(array("sum", exp(below), axis=(-1,), keepdims=True))]
    return [-softplus(-z), -softplus(z)]


def is_on(neuron: Neuron) -> Formula:
    """Above the midpoint of its on and off outputs, or in a softmax, the largest.

    Where the sums tell that, they are asked, since they are more often exact.
    """
    z, kind = Variable(sum_name(neuron.name)), neuron.activation and neuron.activation.name
    if kind == "softmax":
        rivals = (Variable(sum_name(other)) for other in neuron.softmax if other != neuron.name)
        return z > apply("max", *rivals)
    if kind in ("sigmoid", "tanh"):
        return z > 0
    return Variable(neuron.name) > neuron.midpoint


def before_activation(neuron: Neuron) -> list[Formula]:
    """What could bend or be flat there. A weighted sum cannot, so a large net is spared it."""
    return [] if neuron.formula is None else [neuron.formula]


def _peak(group: tuple[str, ...]) -> Variable:
    return Variable(made_up("peak", group[0]))


def _denominator(group: tuple[str, ...]) -> Variable:
    return Variable(made_up("total", group[0]))


def _argmax(group: tuple[str, ...], as_in_books: bool) -> Iterator[Equation]:
    winner: Formula = apply("winner", *(Variable(sum_name(name)) for name in group))
    if not as_in_books:
        yield Equation(made_up("winner", group[0]), winner, group)
        winner = Variable(made_up("winner", group[0]))
    for place, name in enumerate(group):
        yield Equation(name, apply("==", winner, place), group if as_in_books else (name,))
