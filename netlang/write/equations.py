"""Neurons and functions as the equations that the builder would make them from."""

from collections.abc import Sequence

from netlang.builder import statements as st
from netlang.builder.functions import Functions
from netlang.errors import error
from netlang.ir.network import Delay, Network, Neuron, Symbol, Value
from netlang.maths.formula import (
    LOGIC,
    Expression,
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    minus,
    parts,
    substituted,
)
from netlang.maths.numbers import Number


def is_equation(neuron: Neuron, network: Network) -> bool:
    """Whether it needs an equation, or was written as one that can still say all about it."""
    if neuron.formula is not None:
        return True
    if network.delayed.keys() & neuron.sources:
        return False
    if not neuron.has_bias and neuron.weights in ((1,), (-1,)):
        (source,) = neuron.sources
        if network.is_neuron(source) and network.neuron(source).formula is not None:
            return False  # `sigmoid(q)` would be read as a formula node, and lose its weight
    values = (neuron.bias, *neuron.weights)
    has_terms = neuron.has_bias or bool(neuron.sources)
    return neuron.name in network.equations and has_terms and None not in values


def equation(neuron: Neuron, network: Network, functions: Functions) -> st.Equation:
    activation = "linear" if neuron.softmax or not neuron.activation else neuron.activation.name
    formula = _weighted_sum(neuron) if neuron.formula is None else neuron.formula
    if isinstance(neuron.formula, Number) and activation == "linear":
        formula = apply("+", formula, 0)  # linear(0.25) would be read as a neuron with a bias
    is_plain = isinstance(formula, Expression) and not functions.activation_called(formula)
    delays = (network.delayed[x] for x in neuron.sources if x in network.delayed)
    formula = substituted(formula, {delay.name: as_call(delay) for delay in delays})
    if activation != "linear" or neuron.formula is None or not is_plain:
        formula = Operation(functions.own.get(activation, activation), (formula,))
    return st.Equation(st.names([neuron.name]), st.Term(formula))


def define(function: Function) -> st.Define:
    parameters = tuple(map(st.Name, function.parameters))
    return st.Define(st.Name(function.name), parameters, st.Term(function.body))


def check_together(networks: Sequence[Network]) -> None:
    """In one file, a net would hide a function that another's equation calls, as by an alias."""
    names = {network.name for network in networks}
    for network in networks:
        functions = Functions(network.functions)
        neurons = (neuron for neuron in network.neurons if is_equation(neuron, network))
        formulas = [equation(neuron, network, functions).right.formula for neuron in neurons]
        formulas += (function.body for function in network.functions)
        operators = (x.operator for f in formulas for x in parts(f) if isinstance(x, Operation))
        called = {x.name if isinstance(x, Function) else x for x in operators}
        if hidden := (called & names) - {network.name, *LOGIC, "count", "mod"}:
            message = f"the net '{min(hidden)}' would hide a function that '{network.name}' calls"
            raise error(message, hint="rename that net, or convert one net at a time")


def as_call(delay: Delay) -> Formula:
    """`h(t - 1)` is written as a call."""
    node = Function(delay.node, ("t",), Variable(delay.name))
    return node(Variable("t") - delay.steps)


def _weighted_sum(neuron: Neuron) -> Formula:
    terms = list(map(_term, neuron.weights, map(Variable, neuron.sources)))
    if neuron.has_bias:
        terms.append(_number(neuron.bias))
    return apply("+", *terms) if len(terms) > 1 else terms[0]


def _term(weight: Value, source: Variable) -> Formula:
    if isinstance(weight, int) and weight in (1, -1):
        return source if weight == 1 else -source
    return apply("*", _number(weight), source)


def _number(value: Value) -> Formula:
    if isinstance(value, Symbol):
        return minus(Variable(value.name)) if value.negated else Variable(value.name)
    assert value is not None  # `is_equation` has seen to that
    return value
