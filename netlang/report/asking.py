"""What the options of `grad` ask: which gradient is meant, and on which row."""

from collections.abc import Iterable, Mapping
from math import isclose
from typing import Any

from netlang.data.row import read_row, steps_in
from netlang.engine.forward import Program
from netlang.engine.gradient import Answer, Question, answer
from netlang.engine.kinks import refuse_thresholds
from netlang.engine.loss import CROSS_ENTROPY, SQUARED, Loss
from netlang.errors import counted, did_you_mean, error, listing
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.maths.arithmetic import Real, add, is_finite, real
from netlang.maths.evaluation import evaluate
from netlang.options.gradient import GradOptions
from netlang.options.hosts import either, spelt
from netlang.options.loss import loss_named
from netlang.read import options as read
from netlang.report import matrix_gradient


def asked(network: Network, options: GradOptions) -> tuple[Question, Answer | None]:
    """Formulas alone have no answer."""
    targets = {} if options.target is None else read_targets(options.target, network)
    if options.symbolic:
        question = _question(network, options, _scored_in_symbols(network, options, targets))
        return question, None
    program = Program(network)
    if options.input is not None:
        evaluation = program.run(read_row(options.input, network))
    else:
        examples = _expected_row(network)
        evaluation = program.run(examples[0].inputs or ())
        if not targets and options.of is None:
            targets = {
                name: evaluate(formula, evaluation.values)
                for example in examples
                for name, formula in zip(example.neurons, example.formulas, strict=True)
            }
    question = _question(network, options, tuple(targets))
    if question.loss == CROSS_ENTROPY:
        _check_shares(network, targets)
    found = answer(question, evaluation, targets)
    _check_finite(found)
    return question, found


def _question(network: Network, options: GradOptions, scored: tuple[str, ...]) -> Question:
    """`scored` are the neurons that have a target."""
    if scored:
        question = Question(network, scored, _loss(network, options.loss, scored), options.rate)
    elif options.loss is not None:
        raise error("a loss needs a target", hint=f"give one, as in {spelt('target', 1)}")
    elif options.of is not None:
        question = Question(network, (_neuron(network, options.of),), None, options.rate)
    elif len(network.outputs) == 1:
        question = Question(network, network.outputs, None, options.rate)
    else:
        hint = either(
            f"pick one, as in {spelt('of', network.outputs[0])}", f"give {spelt('target')}"
        )
        raise error(f"this net has {counted(len(network.outputs), 'output')}", hint=hint)
    refuse_thresholds(network, question.nodes)
    if options.matrix:
        matrix_gradient.check(question)
    return question


def _scored_in_symbols(
    network: Network, options: GradOptions, targets: Mapping[str, Real]
) -> tuple[str, ...]:
    """Formulas need no targets, so the loss is meant wherever anything points to one."""
    if targets or options.of is not None:
        return tuple(targets)
    is_taught = options.input is None and network.expectations
    if options.loss or options.rate or is_taught or len(network.outputs) > 1:
        return network.outputs
    return ()


def _expected_row(network: Network) -> list[Expectation]:
    examples = [found for found in network.expectations if found.inputs is not None]
    rows = {example.inputs for example in examples}
    if len(rows) != 1:
        why = f", and the net expects {len(rows):,} rows" if rows else ""
        example = ",".join(["0", "1", "0", "…"][: len(network.inputs)])
        hint = f"give a row, as in {spelt('input', example)}, and for a loss {spelt('target')} too"
        raise error(f"no input is given{why}", hint=hint)
    return examples


def _neuron(network: Network, word: str) -> str:
    name = network.find(word) or network.find(read.names([word])[0])
    if name is None:
        names = [neuron.name for neuron in network.neurons]
        hint = did_you_mean(word, names) or f"give one of {listing(names, last='or')}"
        raise error(f"there is no node '{word}'", hint=hint)
    if not network.is_neuron(name):
        raise error(f"'{word}' is an input", hint="give a node that is worked out from others")
    return name


def read_targets(given: Any, network: Network) -> dict[str, Real]:
    """One for each output in their order, or some by name."""
    option = spelt("target")
    if isinstance(given, str):
        if network.unrolled_from:  # its outputs come step by step
            given = ",".join(step.strip("[] ") for step in steps_in(given))
        given = read.entries(given, option)
    if hasattr(given, "keys"):
        found = {_neuron(network, str(word)): value for word, value in given.items()}
        if len(found) < len(given):
            raise error("a node is given two targets", hint="keep one of the two")
        found = {name: found[name] for name in sorted(found, key=network.index.__getitem__)}
    else:
        is_list = isinstance(given, Iterable) and getattr(given, "ndim", 1) > 0
        values = list(given) if is_list else [given]
        if len(values) != len(network.outputs):
            has, needs = counted(len(values), "target"), counted(len(network.outputs), "output")
            raise error(f"{has} for {needs}", hint=f"give one for {listing(network.outputs)}")
        found = dict(zip(network.outputs, values, strict=True))
    return {name: real(read.number(value, option)) for name, value in found.items()}


def _loss(network: Network, text: str | None, scored: tuple[str, ...]) -> Loss:
    neurons = list(map(network.neuron, scored))
    if text is None:
        loss = CROSS_ENTROPY if all(neuron.softmax for neuron in neurons) else SQUARED
    else:
        loss = loss_named(text, network, scored)
    if loss == CROSS_ENTROPY:
        for neuron in neurons:
            if not neuron.activation or neuron.activation.name not in ("sigmoid", "softmax"):
                message = f"cross-entropy needs a sigmoid or a softmax at '{neuron.name}'"
                hint = f"use {spelt('loss', 'squared')}, or write the loss as a formula in t and o"
                raise error(message, network.places.get(neuron.name), hint)
            if absent := [name for name in neuron.softmax if name not in scored]:
                hint = "give a target for each neuron of the softmax"
                raise error(f"there is no target for {listing(absent)}", hint=hint)
    return loss


def _check_shares(network: Network, targets: Mapping[str, Real]) -> None:
    for group in network.softmax_groups:
        if group[0] in targets and not isclose(add(*(targets[name] for name in group)), 1):
            hint = "give one of them 1 and the others 0"
            raise error(f"the targets of the softmax at '{group[0]}' do not add up to 1", hint=hint)


def _check_finite(found: Answer) -> None:
    gradient, inputs = found.gradient, found.evaluation.network.input_names
    slopes = (*gradient.sums.values(), *gradient.numbers.values())
    if not all(map(is_finite, (found.value, *slopes, *(gradient.nodes[x] for x in inputs)))):
        hint = "floats end near 1e308; use smaller inputs or weights"
        raise error("this gradient is too large to work out", hint=hint)
