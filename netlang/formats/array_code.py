"""A net as NumPy or PyTorch code: a line for each layer, on a matrix of rows."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from netlang.engine.code import NumPy
from netlang.engine.forward import Program
from netlang.formats.code import WIDTH, Script, indented
from netlang.formats.margin import in_floats
from netlang.ir.layers import LayerEquations
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.formula import Expression, Formula, Function, Variable, names_in
from netlang.maths.notation import Written

# Formulas in PyTorch.


class Torch(NumPy):
    library = "torch"
    spellings: ClassVar[Mapping[str, str]] = {"min": "torch.minimum", "max": "torch.maximum"}
    helpers: ClassVar[Mapping[str, str]] = {
        "tensor": "def tensor(numbers):\n    return torch.as_tensor(numbers, dtype=torch.float64)",
        "dense": "def dense(weights, biases):\n"
        "    layer = nn.Linear(len(weights[0]), len(weights), dtype=torch.float64)\n"
        '    layer.load_state_dict({"weight": tensor(weights), "bias": tensor(biases)})\n'
        "    return layer",
        "softmax": "softmax = nn.Softmax(dim=-1)",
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

    def on_arrays(self, operator: str, operands: tuple[Formula, ...]) -> Written:
        if operator == "dense" and isinstance(weights := operands[1], Variable):
            return Written(f"self.{self.layer(weights.name)}({self.write(operands[0])})")
        return super().on_arrays(operator, operands)

    def layer(self, weights: str) -> str:
        return "layer" + weights.rpartition("W")[2]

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
    net = _Layers(program, NumPy)
    name, argument = net.notation.name, net.notation.argument
    numbers = [f"{name(x)} = {argument(number)}" for x, number in program.numbers.items()]
    for array, entries in net.layers.arrays.items():
        numbers += f"{name(array)} = np.array({net.listed(entries)}, dtype=float)".split("\n")
    body = ["X = np.array(X, dtype=float, ndmin=2)", *net.forward("np.array")]
    forward = [*net.legend(), "def forward(X):", *indented(body)]
    code = "".join([*net.notation.definitions.values(), *body])
    if "np.where(" in code and re.search(r"np\.log|np\.sqrt|/|\*\*", code):
        forward.insert(1, '@np.errstate(all="ignore")  # np.where works out both of its branches')
    elif "np.exp(" in code:
        forward.insert(1, '@np.errstate(over="ignore")  # exp may reach inf, and 1 / inf is 0')
    return net.script.text(numbers, forward)


def write_torch(program: Program) -> str:
    net = _Layers(program, Torch)
    notation, dense = net.notation, {}
    for weights, layer in net.layers.layers.items():
        notation.helper("tensor")
        numbers = f"{net.listed(layer.weights)}, {net.listed(layer.biases)}"
        dense[notation.layer(weights)] = f"{notation.helper('dense')}({numbers})"
    if modules := _sequence(net, list(dense.values())):
        return net.script.text([*net.legend(), "model = nn.Sequential(", *indented(modules), ")"])
    start, body = ["super().__init__()"], []
    for name, number in program.numbers.items():
        attribute = f"self.param_{notation.name(name)}"  # a Module has many names of its own
        start.append(f"{attribute} = nn.Parameter({notation.argument(number)})")
        body.append(f"{notation.name(name)} = {attribute}")
    start += (f"self.{layer} = {made}" for layer, made in dense.items())
    body += net.forward(notation.helper("tensor"))
    methods = ["def __init__(self):", *indented(start), "", *net.legend(), "def forward(self, X):"]
    model = ["class Model(nn.Module):", *indented([*methods, *indented(body)])]
    return net.script.text([line.rstrip() for line in model], ["model = Model()"])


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
