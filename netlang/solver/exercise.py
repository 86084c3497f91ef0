"""A formula or a truth table, as a neuron to solve."""

import re
from dataclasses import replace

import numpy as np

from netlang.builder import exercises
from netlang.builder.builder import build
from netlang.builder.statements import Definition
from netlang.claims.examples import Examples
from netlang.errors import error
from netlang.ir.network import Network, Reals
from netlang.options.hosts import spelt
from netlang.options.solving import ExerciseOptions
from netlang.read.options import number, option


def exercise(options: ExerciseOptions) -> tuple[Network, Examples | None]:
    """A sketch, and for a table, which may be too long to write as expectations, its rows."""
    formula, table, bipolar, no_bias = (
        options.formula,
        options.table,
        options.bipolar,
        options.no_bias,
    )
    activation = options.activation or ("sign" if bipolar else "step")
    if formula is not None and table is None:
        term = option(re.sub(r"^\s*y\s*=(?!=)", "", formula), "formula", spelt("formula"))
        network = _sketch(exercises.of_formula(term, activation, bipolar, no_bias), no_bias)
        return _with_values(network, options.values), None
    if table is None or formula is not None:
        hint = f"as in {spelt('formula', 'x1 or x2')}, or {spelt('table', '0111')}"
        raise error("give a FILE, a formula or a table, and only one", hint=hint)
    if options.values is not None:
        raise error(f"{spelt('values')} does not go with a table", hint="a table's inputs are bits")
    if not isinstance(table, str):
        table = ",".join("?" if bit is None else f"{bit:g}" for bit in table)
    bits = exercises.bits(table)
    network = _sketch(exercises.of_table(bits, activation, bipolar, no_bias), no_bias)
    return network, _rows(network, bits, bipolar)


def _sketch(definition: Definition, no_bias: bool) -> Network:
    """No statement can say that a neuron with unknown weights has no bias, so it is said here."""
    network = build(definition).network
    (neuron,) = network.neurons
    return replace(network, neurons=(neuron._replace(has_bias=not no_bias),))


def _with_values(network: Network, text: str | None) -> Network:
    if text is None:
        return network
    real = re.fullmatch(r"real\s*(?:\((.*)\))?", text.strip(), re.IGNORECASE)
    listed = real[1] if real else text.strip("[] ")
    numbers = [number(x, spelt("values")) for x in listed.split(",")] if listed is not None else []
    if not real:
        inputs = (node._replace(values=tuple(dict.fromkeys(numbers))) for node in network.inputs)
        return replace(network, inputs=tuple(inputs))
    if numbers and (len(numbers) != 2 or numbers[0] >= numbers[1]):
        raise error(f"'{text}' is not a range", hint="give the lower end first, as in real(0, 4)")
    reals = Reals((numbers[0], numbers[1]) if numbers else None)
    return replace(
        network, inputs=tuple(n._replace(values=(), reals=reals) for n in network.inputs)
    )


def _rows(network: Network, bits: list[int | None], bipolar: bool) -> Examples:
    """A table's rows count up in binary."""
    digits = np.arange(len(bits))[:, None] >> np.arange(len(network.inputs))[::-1]
    inputs = np.where(digits & 1, 1, -1 if bipolar else 0).astype(np.int8)
    (neuron,) = network.neurons
    targets = np.array(bits, float)
    targets[targets == 0] = neuron.off
    return Examples(inputs, 1, {neuron.name: targets})
