"""Gradient descent as on paper, with every number on the way: what a trace shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import isnan
from typing import NamedTuple

from netlang.data.dataset import Dataset
from netlang.engine.forward import Evaluation, Program, plain
from netlang.engine.gradient import Answer, Question, answer
from netlang.ir.complete import known_number
from netlang.ir.network import Network, Parameter
from netlang.maths.arithmetic import Real, add, divide, length, real
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, names_in
from netlang.maths.numbers import Number, exact, to_float
from netlang.solver.unknowns import absent_biases
from netlang.training.flow import learning
from netlang.training.recipe import Recipe

SHORT = 50  # bits: an exact number up to this length is one that a person might work with


class Worked(NamedTuple):
    """One example, there and back."""

    question: Question
    answer: Answer

    @property
    def evaluation(self) -> Evaluation:
        return self.answer.evaluation

    @property
    def loss(self) -> float:
        return to_float(self.answer.value)


class Change(NamedTuple):
    gradient: float  # the mean over the batch
    old: float
    new: float


class Assignment(NamedTuple):
    """A line of the update rule, as it went for one weight."""

    name: str
    formula: Formula
    known: dict[str, Real]
    value: Real


class Update(NamedTuple):
    passes: list[Worked]
    changes: dict[Parameter, Change]
    assignments: dict[Parameter, list[Assignment]]


class Checkpoint(NamedTuple):
    """The rows that an update of the tuned code took, and the weights that it ended with."""

    rows: list[int]
    weights: dict[Parameter, float]


def worked_updates(
    network: Network, data: Dataset, recipe: Recipe, checkpoints: Iterable[Checkpoint]
) -> Iterator[Update]:
    """Weights stay exact while they are short, so a sum that is 0 on paper is 0 here.

    Longer ones are taken from the checkpoint, so that the trace never drifts from the trained net.
    """
    rule = recipe.update_rule(in_symbols=True)
    constants = {name: real(value) for name, value in recipe.constants.items()}
    states = {
        key: defaultdict[str, Real](int, constants, w=real(known_number(w, network)))
        for key, w in network.parameters.items()
    }
    for checkpoint in checkpoints:
        program = Program(network)
        passes = [_worked(program, data, row, recipe) for row in checkpoint.rows]
        changes, assignments = {}, defaultdict[Parameter, list[Assignment]](list)
        for key in (key for key in network.parameters if key in checkpoint.weights):
            state, old = states[key], states[key]["w"]
            state["g"] = divide(
                add(*(one.answer.gradient.numbers[key] for one in passes)), len(passes)
            )
            for name, formula in rule.items():
                known = {variable: state[variable] for variable in names_in(formula)}
                value = plain(evaluate(formula, known))
                state[name] = value if length(value) <= SHORT else to_float(value)
                assignments[key].append(Assignment(name, formula, known, state[name]))
            if isinstance(state["w"], float):
                state["w"] = checkpoint.weights[key]
            changes[key] = Change(to_float(state["g"]), to_float(old), to_float(state["w"]))
        network = network.bind({key: _as_number(states[key]["w"]) for key in changes})
        yield Update(passes, changes, assignments)


def _as_number(weight: Real) -> Number:
    """A long float goes on in binary. As a decimal of 17 digits it would be printed in full."""
    if isinstance(weight, float) and weight != float(f"{weight:.10g}"):
        return Fraction(weight)
    return exact(weight)


def _worked(program: Program, data: Dataset, row: int, recipe: Recipe) -> Worked:
    network = program.network
    given = {n.name: data.targets[n.name][row] for n in network.neurons if n.name in data.targets}
    targets = {name: real(exact(float(t))) for name, t in given.items() if not isnan(t)}
    question = Question(network, tuple(targets), recipe.loss, recipe.rate, _fixed(network))
    return Worked(question, answer(question, program.run(data.exact_row(row)), targets))


def _fixed(network: Network) -> frozenset[str]:
    """The nodes that no number changes. Their slopes are not needed, and may have no value."""
    return frozenset(network.index.keys() - learning(network, absent_biases(network)))
