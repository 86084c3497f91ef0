"""A net as NumPy or PyTorch code: a line for each layer, on a batch of examples."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from netlang.engine.code import NumPy
from netlang.engine.forward import Program
from netlang.formats.code import Script, indented
from netlang.formats.floats import ForFloats, for_floats
from netlang.ir.batch import X, Y
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.arrays import ArrayOperation, makes_weights, padded_in_torch
from netlang.maths.equations import times_named
from netlang.maths.formula import (
    Expression,
    Formula,
    Function,
    Operation,
    Tensor,
    Variable,
    names_in,
    parts,
)
from netlang.maths.notation import Written

# Formulas in PyTorch.


class Torch(NumPy):
    library = "torch"
    spellings: ClassVar[Mapping[str, str]] = {"min": "torch.minimum", "max": "torch.maximum"}
    helpers: ClassVar[Mapping[str, str]] = {
        "tensor": "def tensor(numbers):\n    return torch.as_tensor(numbers, dtype=torch.float64)",
        "conv": "def conv(kind, weights, biases, **options):\n"
        "    weights = tensor(weights)\n"
        "    filters, channels, *size = weights.shape\n"
        "    layer = kind(channels, filters, size, bias=biases is not None, **options)\n"
        "    layer.weight = nn.Parameter(weights)\n"
        "    layer.bias = None if biases is None else nn.Parameter(tensor(biases))\n"
        "    return layer",
        "dense": "def dense(weights, biases):\n"
        "    layer = nn.Linear(len(weights[0]), len(weights), dtype=torch.float64)\n"
        '    layer.load_state_dict({"weight": tensor(weights), "bias": tensor(biases)})\n'
        "    return layer",
        "winner": "def winner(*sums):\n"
        "    return torch.stack(torch.broadcast_tensors(*sums)).argmax(dim=0)",
        "argmax": "def argmax(z):\n"
        "    return nn.functional.one_hot(z.argmax(dim=-1), z.shape[-1]).to(z.dtype)",
    }
    modules: ClassVar[Mapping[str, str]] = {
        "sigmoid": "nn.Sigmoid()",
        "tanh": "nn.Tanh()",
        "relu": "nn.ReLU()",
        "leaky_relu": "nn.LeakyReLU()",
        "softplus": "nn.Softplus(threshold=40)",  # the usual 20 is for single precision
        "elu": "nn.ELU()",
        "gelu": "nn.GELU()",
        "silu": "nn.SiLU()",
        "satlin": "nn.Hardtanh(0.0, 1.0)",
        "satlins": "nn.Hardtanh()",
        "softmax": "nn.Softmax(dim=-1)",
    }
    layers: Mapping[str, str] = {}  # the attribute of each module, by the name of its weights

    def on_arrays(
        self, operator: str, operands: tuple[Formula, ...], settings: dict[str, Any]
    ) -> Written:
        weights = operands[1] if operands[1:] else None
        if isinstance(weights, Variable) and (layer := self.layers.get(weights.name)):
            return Written(f"self.{layer}({self.write(operands[0])})")
        return super().on_arrays(operator, operands, settings)

    def spelling(self, operation: ArrayOperation) -> Callable[..., str] | None:
        return operation.torch

    def array_function(self, name: str) -> None:
        self.helper(name)

    def symbol(self, symbol: Expression) -> Written:
        assert isinstance(symbol, Tensor)
        return Written(f"{self.helper('tensor')}({self.in_lists(symbol)})")

    def module(self, function: str | Function) -> str | None:
        """PyTorch's own, unless the net has given the name another meaning."""
        if isinstance(function, str):
            return self.modules.get(function) if function == "softmax" else None
        if function.name in self.modules and function == ACTIVATIONS[function.name].function:
            return self.modules[function.name]
        return None

    def definition(self, name: str, function: Function) -> str:
        module = self.module(function)
        return f"{name} = {module}" if module else super().definition(name, function)

    def extreme(self, operator: str, operands: tuple[Formula, ...]) -> Written:
        every = ", ".join(map(self.argument, operands))
        return Written(f"torch.stack(torch.broadcast_tensors({every})).a{operator}(0)")

    def argument(self, formula: Formula) -> str:
        """PyTorch's functions take no plain numbers."""
        if isinstance(formula, Tensor) or names_in(formula):
            return self.write(formula)
        return f"{self.helper('tensor')}({self.write(formula)})"


# NumPy and PyTorch: a line for each layer or node, on a batch of examples.

AnyNumPy = TypeVar("AnyNumPy", bound=NumPy)


class _Forward(Generic[AnyNumPy]):
    def __init__(self, program: Program, notation: type[AnyNumPy]) -> None:
        self.net = for_floats(program, np.float64)
        self.script = Script(program, self.net.remark, notation, self.net.inputs)
        self.notation = self.script.notation
        self.arguments = ", ".join(map(self.notation.name, self.net.inputs))

    def body(self, as_array: str) -> list[str]:
        """`as_array` has a {} where the name of an input goes."""
        lines = []
        for name, operand in self.net.inputs.items():
            own = self.notation.name(name)
            if name == X:
                rows = f"{self.notation.library}.atleast_2d({as_array.format(own)})"
            else:
                shape = ", ".join(map(str, (-1, *operand.shape)))
                rows = f"{as_array.format(own)}.reshape({shape})"
            lines.append(f"{own} = {rows}")
        lines += self.notation.lines(self.script.in_few_lines(self.net.equations))
        results = (self.notation.write(output.formula) for output in self.net.outputs.values())
        return [*lines, f"return {', '.join(results)}"]

    def legend(self) -> str:
        if X not in self.net.inputs:
            return "# Each input has a first axis that counts the examples, and so has the result."
        network = self.script.program.network
        inputs = ", ".join(map(self.notation.name, network.input_names))
        outputs = ", ".join(map(self.notation.name, network.outputs))
        return f"# Each row of X is {inputs}. Each row of the result is {outputs}."


def write_numpy(program: Program) -> str:
    forward = _Forward(program, NumPy)
    notation, numbers = forward.notation, []
    for name, value in forward.net.numbers.items():
        numbers += f"{notation.name(name)} = {notation.argument(value)}".split("\n")
    body = indented(forward.body("np.array({}, dtype=float)"))
    function = [f"def forward({forward.arguments}):", *body]
    return forward.script.text(numbers, [forward.legend(), *_quiet(function, notation)])


def _quiet(function: list[str], notation: NumPy) -> list[str]:
    """With NumPy's warnings off, where they would be about no fault."""
    code = "".join([*notation.definitions.values(), *function])
    if "np.where(" in code and re.search(r"np\.log|np\.sqrt|/|\*\*", code):
        return ['@np.errstate(all="ignore")  # np.where works out both of its branches', *function]
    if "np.exp(" in code:
        return ['@np.errstate(over="ignore")  # exp may reach inf, and 1 / inf is 0', *function]
    return function


def write_torch(program: Program) -> str:
    forward = _Forward(program, Torch)
    net, notation = forward.net, forward.notation
    notation.helper("tensor")
    modules = dict(_modules(net, notation))
    if sequence := _sequence(net, modules, notation):
        model = ["model = nn.Sequential(", *indented(f"{each}," for each in sequence), ")"]
        return forward.script.text([forward.legend(), *model])
    notation.layers = {weights[0]: f"layer{i}" for i, weights in enumerate(modules, 1)}
    start, body = ["super().__init__()"], []
    start += (f"self.{notation.layers[weights[0]]} = {made}" for weights, made in modules.items())
    in_modules = set(chain(*modules))
    for name, value in net.numbers.items():
        if name not in in_modules:
            attribute = f"self.param_{notation.name(name)}"  # a Module has many names of its own
            start.append(f"{attribute} = nn.Parameter({notation.argument(value)})")
            body.append(f"{notation.name(name)} = {attribute}")
    methods = ["def __init__(self):", *indented(start), ""]
    methods += [forward.legend(), f"def forward(self, {forward.arguments}):"]
    methods += indented(body + forward.body("tensor({})"))
    model = ["class Model(nn.Module):", *indented(methods)]
    return forward.script.text(map(str.rstrip, model), ["model = Model()"])


def _modules(net: ForFloats, notation: Torch) -> Iterator[tuple[tuple[str, ...], str]]:
    """For each conv or dense whose weights are its own: their names, and PyTorch's module."""
    pieces = (part for equation in net.equations for part in parts(equation.formula))
    uses = times_named(net.equations)
    for call in (x for x in pieces if isinstance(x, Operation) and makes_weights(x)):
        names = [x.name for x in call.operands[1:] if isinstance(x, Variable) and uses[x.name] == 1]
        weights = [x for x in map(net.numbers.get, names) if isinstance(x, Tensor)]
        if len(weights) == len(call.operands) - 1 and (made := _module(call, weights, notation)):
            yield tuple(names), made


def _module(call: Operation, weights: list[Tensor], notation: Torch) -> str | None:
    """None if PyTorch has no module that does the same."""
    listed, settings = list(map(notation.in_lists, weights)), dict(call.settings)
    if call.operator == "dense":
        return f"{notation.helper('dense')}({', '.join(listed)})" if listed[1:] else None
    padded_image, padding = padded_in_torch("", settings["padding"], (), "")
    if padded_image:
        return None
    numbers = ", ".join([*listed, "None"][:2])
    options = f"stride={settings['stride']}, padding={padding}"
    return f"{notation.helper('conv')}(nn.Conv{len(padding)}d, {numbers}, {options})"


def _sequence(net: ForFloats, modules: dict[tuple[str, ...], str], notation: Torch) -> list[str]:
    """The modules of a net of neurons in which each step is one, and is fed by the step before."""
    if X not in net.inputs:
        return []
    last, sequence = net.inputs[X].formula, []
    for equation in net.equations:
        step = equation.formula
        if isinstance(step, Operation) and step.operands[0] == last:
            weights = tuple(name for operand in step.operands[1:] for name in names_in(operand))
            module = modules.get(weights) if weights else notation.module(step.operator)
            if module is None:
                return []
            sequence.append(module)
        elif step != last:
            return []
        last = Variable(equation.name)
    return sequence if last == net.outputs[Y].formula else []
