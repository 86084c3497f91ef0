"""A net as NumPy or PyTorch code: a line for each layer, on a matrix of rows."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from netlang.engine.code import NumPy
from netlang.engine.forward import Program
from netlang.formats.code import WIDTH, Script, indented
from netlang.formats.margin import in_floats
from netlang.ir.layers import LayerEquations, for_a_batch
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.arrays import ArrayOperation, makes_weights, padded_in_torch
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

    def module(self, function: Function) -> str | None:
        """PyTorch's own, unless the net has given the name another meaning."""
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
        if isinstance(formula, Expression) and names_in(formula):
            return self.write(formula)
        return f"{self.helper('tensor')}({self.write(formula)})"


# NumPy and PyTorch: a line for each layer, on a matrix X with a row for each case.

AnyNumPy = TypeVar("AnyNumPy", bound=NumPy)


class _Layers(Generic[AnyNumPy]):
    def __init__(self, program: Program, notation: type[AnyNumPy]) -> None:
        self.network, self.whole = program.network, in_floats(program, np.float64)
        self.script = Script(program, self.whole, notation)
        self.notation = self.script.notation
        self.layers = LayerEquations(self.network.input_names, self.whole.neurons)

    def forward(self, as_array: str) -> list[str]:
        """`as_array` is the call that makes an array of a list."""
        body = self.notation.lines(self.script.in_few_lines(self.layers.equations))
        result = self.notation.write(self.layers.gathered(self.network.outputs))
        factors = [self.whole.factors.get(name, 1) for name in self.network.outputs]
        if set(factors) != {1}:
            result += f" / {as_array}({self.listed(factors)})"
        return [*body, f"return {result}"]

    def legend(self) -> list[str]:
        inputs = ", ".join(map(self.notation.name, self.network.input_names))
        outputs = ", ".join(map(self.notation.name, self.network.outputs))
        return [f"# Each row of X is {inputs}. Each row of the result is {outputs}."]

    def listed(self, entries: Sequence[Any]) -> str:
        """A matrix is on one line if it is short, and else has a line for each row."""
        if not isinstance(entries[0], tuple):
            return f"[{', '.join(map(self.notation.write, entries))}]"
        rows = list(map(self.listed, entries))
        if sum(map(len, rows)) < WIDTH // 2:
            return f"[{', '.join(rows)}]"
        return "[\n" + "".join(f"    {row},\n" for row in rows) + "]"


def write_numpy(program: Program) -> str:
    if program.network.has_arrays:
        return _arrays_in_numpy(program)
    net = _Layers(program, NumPy)
    name, argument = net.notation.name, net.notation.argument
    numbers = [f"{name(x)} = {argument(number)}" for x, number in program.numbers.items()]
    for array, entries in net.layers.arrays.items():
        numbers += f"{name(array)} = np.array({net.listed(entries)}, dtype=float)".split("\n")
    body = ["X = np.array(X, dtype=float, ndmin=2)", *net.forward("np.array")]
    forward = [*net.legend(), "def forward(X):", *indented(body)]
    return net.script.text(numbers, _quiet(forward, net.notation))


def _quiet(forward: list[str], notation: NumPy) -> list[str]:
    """With NumPy's warnings off, where they would be about no fault."""
    code = "".join([*notation.definitions.values(), *forward[1:]])
    if "np.where(" in code and re.search(r"np\.log|np\.sqrt|/|\*\*", code):
        forward.insert(1, '@np.errstate(all="ignore")  # np.where works out both of its branches')
    elif "np.exp(" in code:
        forward.insert(1, '@np.errstate(over="ignore")  # exp may reach inf, and 1 / inf is 0')
    return forward


def write_torch(program: Program) -> str:
    if program.network.has_arrays:
        return _arrays_in_torch(program)
    net = _Layers(program, Torch)
    notation, dense = net.notation, {}
    notation.layers = {name: f"layer{i}" for i, name in enumerate(net.layers.layers, 1)}
    for weights, layer in net.layers.layers.items():
        notation.helper("tensor")
        numbers = f"{net.listed(layer.weights)}, {net.listed(layer.biases)}"
        dense[notation.layers[weights]] = f"{notation.helper('dense')}({numbers})"
    if modules := _sequence(net, list(dense.values())):
        return net.script.text([*net.legend(), "model = nn.Sequential(", *indented(modules), ")"])
    start, body = ["super().__init__()"], []
    for name, number in program.numbers.items():
        attribute = f"self.param_{notation.name(name)}"  # a Module has many names of its own
        start.append(f"{attribute} = nn.Parameter({notation.argument(number)})")
        body.append(f"{notation.name(name)} = {attribute}")
    start += (f"self.{layer} = {made}" for layer, made in dense.items())
    body += net.forward(notation.helper("tensor"))
    return net.script.text(*_module(start, [*net.legend(), "def forward(self, X):"], body))


def _module(start: list[str], heading: list[str], body: list[str]) -> list[list[str]]:
    methods = ["def __init__(self):", *indented(start), "", *heading, *indented(body)]
    model = ["class Model(nn.Module):", *indented(methods)]
    return [[line.rstrip() for line in model], ["model = Model()"]]


def _sequence(net: _Layers[Torch], dense: list[str]) -> list[str]:
    """The modules of a net of plain layers, each fed by the one before. Another net has none."""
    before, modules = net.network.input_names, []
    for layer, made in zip(net.layers.layers.values(), dense, strict=True):
        activation = layer.neurons[0].activation
        module = None if activation.is_argmax else net.notation.module(activation.function)
        if layer.sources != before or (module is None and activation.slope != 1):
            return []
        modules += [f"{made},", f"{module},"] if module else [f"{made},"]
        before = layer.names
    return modules if before == net.network.outputs and len(dense) == len(net.layers.blocks) else []


# A net of arrays: a line for each node, and a first axis on each input that counts the examples.


class _Arrays(Generic[AnyNumPy]):
    def __init__(self, program: Program, notation: type[AnyNumPy]) -> None:
        self.network, self.script = program.network, Script(program, None, notation)
        self.notation = self.script.notation
        singles = dict.fromkeys(program.numbers, ())
        self.equations = for_a_batch(self.network, program.equations, singles)[0]
        self.numbers: dict[str, Formula] = {**program.numbers}
        self.numbers |= {name: tensor for name, tensor in self.network.arrays if tensor.is_known}
        self.inputs = ", ".join(map(self.notation.name, self.network.input_names))
        self.legend = [
            "# Each input has a first axis that counts the examples, and so has the result."
        ]

    def forward(self, as_array: str) -> list[str]:
        """`as_array` has a {} where the name of an input goes."""
        name, body = self.notation.name, []
        for node in self.network.inputs:
            own, shape = name(node.name), ", ".join(map(str, (-1, *node.shape)))
            body.append(f"{own} = {as_array.format(own)}.reshape({shape})")
        body += self.notation.lines(self.script.in_few_lines(self.equations))
        return [*body, f"return {', '.join(map(name, self.network.outputs))}"]

    def written(self, numbers: Formula) -> str:
        return (
            self.notation.write(numbers)
            if isinstance(numbers, Tensor)
            else self.notation.argument(numbers)
        )


def _arrays_in_numpy(program: Program) -> str:
    net = _Arrays(program, NumPy)
    numbers = [f"{net.notation.name(x)} = {net.written(each)}" for x, each in net.numbers.items()]
    body = net.forward("np.array({}, dtype=float)")
    forward = [*net.legend, f"def forward({net.inputs}):", *indented(body)]
    return net.script.text(numbers, _quiet(forward, net.notation))


def _arrays_in_torch(program: Program) -> str:
    net = _Arrays(program, Torch)
    notation, start, body = net.notation, ["super().__init__()"], []
    notation.helper("tensor")
    notation.layers = layers = dict[str, str]()
    pieces = [part for equation in net.equations for part in parts(equation.formula)]
    uses = Counter(part.name for part in pieces if isinstance(part, Variable))
    for call in (x for x in pieces if isinstance(x, Operation) and makes_weights(x)):
        names = [x.name for x in call.operands[1:] if isinstance(x, Variable) and uses[x.name] == 1]
        tensors = [net.network.tensors[name] for name in names if name in net.network.tensors]
        if len(tensors) == len(call.operands) - 1 and (made := _layer(call, tensors, notation)):
            layers[names[0]] = f"layer{len(layers) + 1}"
            start.append(f"self.{layers[names[0]]} = {made}")
            for name in names:
                del net.numbers[name]
    for name, numbers in net.numbers.items():
        attribute = f"self.param_{notation.name(name)}"
        start.append(f"{attribute} = nn.Parameter({net.written(numbers)})")
        body.append(f"{notation.name(name)} = {attribute}")
    heading = [*net.legend, f"def forward(self, {net.inputs}):"]
    return net.script.text(*_module(start, heading, body + net.forward("tensor({})")))


def _layer(call: Operation, weights: list[Tensor], notation: Torch) -> str | None:
    """PyTorch's module for a conv or a dense, if it has one that does the same."""
    listed, settings = list(map(notation.in_lists, weights)), dict(call.settings)
    if call.operator == "dense":
        return f"{notation.helper('dense')}({', '.join(listed)})" if listed[1:] else None
    image, padding = padded_in_torch("", settings["padding"], (), "")
    numbers = ", ".join([*listed, "None"][:2])
    options = f"stride={settings['stride']}, padding={padding}"
    return (
        None
        if image
        else f"{notation.helper('conv')}(nn.Conv{len(padding)}d, {numbers}, {options})"
    )
