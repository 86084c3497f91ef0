"""Formulas in Python, NumPy and PyTorch, with a definition of each function that they call."""

import math
from collections.abc import Mapping
from typing import ClassVar

from netlang.errors import error
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.formula import (
    COMPARISONS,
    LOGIC,
    Expression,
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    names_in,
)
from netlang.maths.lowering import lowered
from netlang.maths.notation import Binding, Notation, Written
from netlang.maths.numbers import Number, to_float
from netlang.maths.primitives import PRIMITIVES, if_
from netlang.write.code.identifiers import Identifiers

LONGEST_SUM = 100  # Python's compiler goes one level deeper for each plus sign


class Python(Notation):
    signs: ClassVar[Mapping[str, str]] = {"^": "**", "mod": "%"}
    library: ClassVar[str] = "math"
    spellings: ClassVar[Mapping[str, str]] = {"min": "min", "max": "max", "abs": "abs"}
    helpers: ClassVar[Mapping[str, str]] = {
        "exp": "def exp(z):\n"
        "    return math.exp(z) if z < 709.78 else math.inf  # math.exp would overflow",
        "dot": "def dot(weights, values):\n    return sum(w * x for w, x in zip(weights, values))",
        "softmax": "def softmax(*sums):\n"
        "    powers = [math.exp(z - max(sums)) for z in sums]\n"
        "    return [power / sum(powers) for power in powers]",
        "argmax": "def argmax(*sums):\n"
        "    return [int(i == sums.index(max(sums))) for i in range(len(sums))]",
    }

    def __init__(self, identifiers: Identifiers) -> None:
        self.identifiers = identifiers
        self.definitions: dict[str, str] = {}  # by name, each after those that it calls
        self._defined: dict[Function, str] = {}

    def helper(self, name: str) -> str:
        self.definitions[name] = self.helpers[name]
        return name

    def defined(self, function: Function) -> str:
        # As an activation, the net's own f(n) is f(z), and it needs no second definition.
        places = tuple(map(str, range(len(function.parameters))))
        key = Function(function.name, places, function.body_on(*map(Variable, places)))
        if key not in self._defined:
            name = self._defined[key] = self.identifiers.fresh(function.name)
            self.definitions[name] = self.definition(name, function)
        return self._defined[key]

    def definition(self, name: str, function: Function) -> str:
        parameters = ", ".join(map(self.name, function.parameters))
        return f"def {name}({parameters}):\n    return {self.argument(function.body)}"

    def applied(self, function: Function, *arguments: str) -> str:
        """`tanh` and its like need no definition."""
        plain = function.name in PRIMITIVES and function.body == apply(function.name, Variable("z"))
        name = self.function(function.name) if plain else self.defined(function)
        return f"{name}({', '.join(arguments)})"

    def operation(self, operator: str | Function, operands: tuple[Formula, ...]) -> Written:
        if isinstance(operator, Function):
            return Written(self.applied(operator, *map(self.argument, operands)))
        if operator == "if":
            return self.choice(*operands)
        if operator in COMPARISONS:
            return self.written(if_(apply(operator, *operands), 1, 0))
        if operator in (*LOGIC, "count"):
            return self.written(lowered(apply(operator, *operands)))
        if operator in ("min", "max") and len(operands) != 2:
            return self.extreme(operator, operands)
        if operator == "+" and len(operands) > LONGEST_SUM:
            return Written(f"sum([{', '.join(map(self.write, operands))}])")
        return super().operation(operator, operands)

    def choice(self, test: Formula, then: Formula, otherwise: Formula) -> Written:
        first = self.operand(then, Binding.SUM)
        return Written(f"{first} if {self.test(test)} else {self.write(otherwise)}", Binding.OR)

    def test(self, test: Formula) -> str:
        if not isinstance(test, Operation) or test.operator not in COMPARISONS:
            test = apply(">", test, 0)
        left, right = test.operands
        first = self.operand(left, Binding.SUM)
        if not names_in(test):  # PyTorch needs a tensor on one side
            first = self.brackets(self.argument(left))
        return f"{first} {test.operator} {self.operand(right, Binding.SUM)}"

    def extreme(self, operator: str, operands: tuple[Formula, ...]) -> Written:
        return self.call(operator, operands) if operands[1:] else self.written(operands[0])

    def call(self, function: str, operands: tuple[Formula, ...]) -> Written:
        return Written(f"{self.function(function)}({', '.join(map(self.argument, operands))})")

    def argument(self, formula: Formula) -> str:
        return self.write(formula)

    def number(self, number: Number) -> Written:
        if math.isinf(to_float(number)):
            hint = "floats end near 1e308; use smaller numbers"
            raise error("this net has a number that is too large for a float", hint=hint)
        return super().number(number)

    def name(self, name: str) -> str:
        return self.identifiers.of(name)

    def function(self, name: str) -> str:
        if name in self.helpers:
            return self.helper(name)
        return self.spellings.get(name, f"{self.library}.{name}")


class NumPy(Python):
    library = "np"
    spellings: ClassVar[Mapping[str, str]] = {"min": "np.minimum", "max": "np.maximum"}
    helpers: ClassVar[Mapping[str, str]] = {
        "erf": "erf = np.vectorize(math.erf, otypes=[float])",
        "softmax": "def softmax(z):\n"
        "    powers = np.exp(z - z.max(axis=1, keepdims=True))\n"
        "    return powers / powers.sum(axis=1, keepdims=True)",
        "argmax": "def argmax(z):\n    return np.eye(z.shape[1])[z.argmax(axis=1)]",
    }

    def choice(self, test: Formula, then: Formula, otherwise: Formula) -> Written:
        branches = f"{self.argument(then)}, {self.argument(otherwise)}"
        return Written(f"{self.library}.where({self.test(test)}, {branches})")

    def extreme(self, operator: str, operands: tuple[Formula, ...]) -> Written:
        every = ", ".join(map(self.argument, operands))
        return Written(f"np.{operator}(np.broadcast_arrays({every}), axis=0)")

    def argument(self, formula: Formula) -> str:
        """An array of ints would overflow in silence."""
        text = self.write(formula)
        return f"{text}.0" if text.lstrip("-").isdigit() else text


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
