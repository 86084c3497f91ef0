"""What a node of arrays does, in the few words that a figure has room for."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from netlang.explain.array_description import in_figures
from netlang.figures import text
from netlang.figures.scene import Key, Text
from netlang.ir.network import Network, Neuron
from netlang.maths.arrays import ARRAY_OPERATIONS, is_on_arrays
from netlang.maths.formula import Formula, Function, Operation, Shape, names_in, parts
from netlang.maths.shaping import settled

IN_TEX = {"∗": r"\ast", "⊙": r"\odot", "×": r"\times", "σ": r"\sigma", "−": "-", "1 −": "1-{}"}
MOVES = ("reshape", "transpose")
NOTE = 9  # the size of such words
CAPTION = Key("caption")


def sign(letters: str, size: float) -> Text:
    """A sign in mathematics, and a word as text."""
    is_sign = letters in IN_TEX or letters in ("+", "=", ",")
    return text.plain(letters, size, f"${IN_TEX.get(letters, letters)}$" if is_sign else None)


def name_of(network: Network, name: str, size: float) -> Text:
    label = network.node(name).look.label
    return text.label(label, size) if label else text.name(name, size)


def settings_of(formula: Formula) -> dict[str, Any]:
    return dict(formula.settings) if isinstance(formula, Operation) else {}


def _one_or_each(lengths: Sequence[int]) -> str:
    return str(lengths[0]) if len(set(lengths)) == 1 else in_figures(lengths)


def of_window(settings: dict[str, Any], always: bool = False) -> list[str]:
    """Its stride and its padding. Unless it is wanted `always`, a stride of 1 goes unsaid."""
    stride, sides = settings["stride"], [side for pair in settings["padding"] for side in pair]
    found = []
    if always or "size" in settings or set(stride) != {1}:
        found.append(f"stride {_one_or_each(stride)}")
    if any(sides):
        pairs = settings["padding"]
        is_even = all(before == after for before, after in pairs)
        uneven = ", ".join(dict.fromkeys(f"{before}+{after}" for before, after in pairs))
        found.append(f"padding {_one_or_each(sides[::2]) if is_even else uneven}")
    return found


def of_operation(operation: Operation, shapes: Sequence[Shape], always: bool = False) -> list[str]:
    """Such as `conv 5×5` and `padding 2`, given the shapes of its operands."""
    operator, settings = operation.operator, dict(operation.settings)
    if isinstance(operator, Function):
        return [operator.name]
    name = ARRAY_OPERATIONS[operator].shown or operator if is_on_arrays(operation) else operator
    if "stride" in settings:
        size = settings.get("size") or shapes[1][-len(settings["stride"]) :]
        return [f"{name} {in_figures(size)}", *of_window(settings, always)]
    if settings.get("keepdims"):
        axes = ", ".join(str(axis % len(shapes[0])) for axis in settings["axis"])
        return [name, f"axis {axes}"]
    return [name, "masked"] if settings.get("causal") else [name]


def operations(formula: Formula) -> Iterator[Operation]:
    """From the inside out, as they are worked."""
    if isinstance(formula, Operation):
        for operand in formula.operands:
            yield from operations(operand)
        yield formula


def weights_in(formula: Formula, network: Network) -> list[str]:
    return [name for name in names_in(formula) if name in network.symbols]


def is_attention(formula: Formula) -> bool:
    """Whether it holds a product such as Q·Kᵀ."""
    products = (x for x in parts(formula) if isinstance(x, Operation) and x.operator == "@")
    return any(getattr(product.operands[1], "operator", "") == "transpose" for product in products)


def kind_of(neuron: Neuron, network: Network) -> str | None:
    """The textbook's word for a whole equation, if it has one."""
    formula = neuron.formula or 0
    used = [operation.operator for operation in operations(formula)]
    activation = neuron.activation.name if neuron.activation else ""
    if "softmax" in (*used, activation) and is_attention(formula):
        is_masked = any(dict(x.settings).get("mask") for x in operations(formula))
        return "masked attention" if is_masked else "attention"
    if {"mean", "var"} <= set(used):
        along = {dict(x.settings).get("axis") for x in operations(formula) if x.operator == "var"}
        return "layer norm" if along <= {-1, len(neuron.shape) - 1} else "norm"
    if any(name.endswith(".scale") for name in weights_in(formula, network)):
        return "batch norm"
    has_curve = any(isinstance(operator, Function) for operator in used)
    if has_curve and used.count("@") + used.count("dense") == 2 and len(neuron.sources) == 1:
        return "feed-forward"
    return None


def of_node(neuron: Neuron, network: Network) -> list[str]:
    """A line for each thing that it does, in order. Sums and products with numbers go unsaid."""
    activation = neuron.activation.name if neuron.activation else "linear"
    last = [] if activation == "linear" else [activation]
    if neuron.formula is None:
        return ["neuron", *last]
    if kind := kind_of(neuron, network):
        return [kind] if "attention" in kind else [kind, *last]
    lines = [line for operation in operations(neuron.formula) for line in _said(operation, network)]
    return [*(line for line, _ in groupby(lines)), *last]


def _said(operation: Operation, network: Network) -> list[str]:
    if operation.operator == "@":
        return ["dense" if any(x in network.symbols for x in _bare(operation)) else "product"]
    own = settled(operation, network.shapes).formula
    if not isinstance(own, Operation) or not (
        is_on_arrays(own) or isinstance(own.operator, Function)
    ):
        return []
    shapes = [settled(operand, network.shapes).shape for operand in operation.operands]
    lines = of_operation(own, shapes)
    if lines == ["flatten"]:
        return [f"flatten {math.prod(shapes[0])}"]
    is_over_image = settings_of(own).get("axis") == (-2, -1) and len(shapes[0]) == 3
    return [f"global {lines[0]}"] if is_over_image else lines


def _bare(product: Operation) -> Iterator[str]:
    """The names that are its operands, or their transposes."""
    for operand in product.operands:
        if getattr(operand, "operator", "transpose") == "transpose":
            yield from names_in(operand)
