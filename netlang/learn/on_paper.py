"""Learning as on paper, with every number kept for the working."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from math import isnan
from typing import Any, NamedTuple

import numpy as np

from netlang.claims.examples import Examples
from netlang.engine.code import Python, compiled
from netlang.engine.forward import Evaluation, Program, plain
from netlang.engine.gradient import Answer, Question, answer, changing
from netlang.engine.integers import Array
from netlang.engine.reverse import slope_name
from netlang.formats.data.dataset import Dataset
from netlang.ir.batch import LayerNames
from netlang.ir.complete import complete, known_number, variable_for
from netlang.ir.lowering import lowered, sum_name
from netlang.ir.network import Network, Parameter
from netlang.ir.words import entry_names
from netlang.learn.loop import MOST_TRACED
from netlang.learn.recipe import Recipe
from netlang.learn.step import Output, backpropagation
from netlang.learn.unknowns import absent_biases, known_numbers
from netlang.maths.equations import Equation, made_up
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, Variable, apply, names_in, nested, substituted
from netlang.maths.numbers import (
    Number,
    Real,
    add,
    behind,
    divide,
    exact,
    length,
    over_one_denominator,
    real,
    simplest,
    to_float,
)
from netlang.maths.scaling import in_whole_numbers

# The perceptron rule and its kin as on paper, a row at a time. Whole numbers keep them quick.


class Visit(NamedTuple):
    """One example. It has the sums, outputs and targets of the neurons that it asks about."""

    epoch: int
    inputs: list[Number]
    sums: dict[str, Number]
    outputs: dict[str, Number]
    targets: dict[str, Number]
    before: dict[Parameter, Number]
    after: dict[Parameter, Number]


class Exactly:
    """Its state is the free numbers times `unit`, which keeps them whole."""

    def __init__(self, network: Network, examples: Examples, recipe: Recipe) -> None:
        self.network, self.examples, self.recipe = network, examples, recipe
        self.steps, self._epochs, self.visits = 0, 0, list[Visit]()
        self.start = known_numbers(network)
        self.free = [key for key in self.start if key not in recipe.frozen]
        self._judged = [
            neuron.name for neuron in network.neurons if neuron.name in examples.targets
        ]

        targets = np.column_stack([examples.targets[name] for name in self._judged])
        different, codes = np.unique(np.nan_to_num(targets), return_inverse=True)
        tops, self._finer = over_one_denominator(list(map(behind, different.tolist())))
        wanted = np.array(tops, object)[codes.reshape(targets.shape)]
        self._rows = np.hstack([examples.scaled, wanted, 1 * ~np.isnan(targets)]).tolist()

        step = Fraction(recipe.rate).denominator * examples.unit * self._finer
        self.unit = math.lcm(step, *(Fraction(self.start[key]).denominator for key in self.free))
        self.state = [int(Fraction(self.start[key]) * self.unit) for key in self.free]
        self._compile()

    def _compile(self) -> None:
        network, recipe, mistakes = self.network, self.recipe, made_up("mistakes")
        weights = [variable_for(key, network) for key in self.free]
        outputs = [Output(LayerNames((name,), sum_name(name), name), True) for name in self._judged]
        forward = lowered(complete(network, set(self.free)))
        equations = backpropagation(forward, outputs, recipe.loss, weights)
        wrong = (output.put_in(recipe.loss.formula) for output in outputs)
        equations.append(Equation(mistakes, apply("+", *wrong)))
        for w in weights:
            meant: dict[str, Formula] = {"w": Variable(w), "g": Variable(slope_name(w))}
            for name, formula in recipe.update.items():
                meant[name] = substituted(formula, {**recipe.constants, **meant})
            equations.append(Equation(w, meant["w"]))

        given = dict.fromkeys(network.input_names, self.examples.unit)
        given |= {output.target: self._finer for output in outputs}
        given |= {output.is_asked: 1 for output in outputs} | dict.fromkeys(weights, self.unit)
        equations, self._factors = in_whole_numbers(equations, given)
        self._shown = [*map(sum_name, self._judged), *self._judged]
        self._step = compiled(equations, list(given), [weights, mistakes, self._shown], Python)

    def network_at(self, state: list[int]) -> Network:
        return self.network.bind(self._numbers(state))

    def numbers(self) -> dict[Parameter, Number]:
        return self._numbers(self.state)

    def _numbers(self, state: list[int]) -> dict[Parameter, Number]:
        return {k: simplest(Fraction(w, self.unit)) for k, w in zip(self.free, state, strict=True)}

    def epoch(self, order: Array, after_step: Callable[[Array], None] | None) -> Array:
        """The number of mistakes."""
        self._epochs, total = self._epochs + 1, 0
        for row in order.tolist():
            before = self.state
            self.state, mistakes, shown = self._step(*self._rows[row], *before)
            self.steps, total = self.steps + 1, total + mistakes
            if self.recipe.trace and len(self.visits) * (len(before) + 1) < MOST_TRACED:
                self._record(row, before, shown)
            if after_step and self.state != before:
                after_step(order[:0])
        return np.array([total])

    def _record(self, row: int, before: list[int], shown: list[int]) -> None:
        pairs = zip(self._shown, shown, strict=True)
        values = {name: simplest(Fraction(top, self._factors[name])) for name, top in pairs}
        wanted = {name: float(self.examples.targets[name][row]) for name in self._judged}
        targets = {name: simplest(behind(t)) for name, t in wanted.items() if not math.isnan(t)}
        sums = {name: values[sum_name(name)] for name in targets}
        numbers = (self.start | self._numbers(state) for state in (before, self.state))
        outputs = {name: values[name] for name in targets}
        if targets:
            inputs = self.examples.row(row)
            self.visits.append(Visit(self._epochs, inputs, sums, outputs, targets, *numbers))


# Gradient descent as on paper, with every number on the way: what a trace shows.

BY_HAND = 50  # bits: an exact number up to this length is one that a person might work with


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
    state: Any  # all of them, as the learner has them


def worked_updates(
    network: Network, data: Dataset, recipe: Recipe, checkpoints: Iterable[Checkpoint]
) -> Iterator[Update]:
    """Weights stay exact while they are short, so a sum that is 0 on paper is 0 here.

    Longer ones are taken from the checkpoint, so that the trace never drifts from the trained net.
    """
    update = recipe.update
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
            for name, formula in update.items():
                known = {variable: state[variable] for variable in names_in(formula)}
                value = plain(evaluate(formula, known))
                state[name] = value if length(value) <= BY_HAND else to_float(value)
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
    return frozenset(network.index.keys() - changing(network, absent_biases(network)))


MOST_WORKED = 10  # steps of a net of arrays


def worked_steps(
    network: Network,
    data: Dataset,
    recipe: Recipe,
    checkpoints: Sequence[Checkpoint],
    network_at: Callable[[Any], Network],
) -> Iterator[tuple[Question, Answer]]:
    """Of a net of arrays: the gradient on each step's row."""
    for (row,), _, state in checkpoints[:MOST_WORKED]:
        targets = {}
        for neuron in network.neurons:
            entries = [data.targets.get(x) for x in entry_names(neuron.name, neuron.shape)]
            wanted = [column[row] for column in entries if column is not None]
            if wanted and not np.isnan(wanted).any():
                targets[neuron.name] = nested([real(exact(x)) for x in wanted], neuron.shape)
        question = Question(network, tuple(targets), recipe.loss, recipe.rate, frozen=recipe.frozen)
        yield question, answer(question, Program(network).run(data.exact_row(row)), targets)
        network = network_at(state)
