"""Formulas in PyTorch."""

from collections.abc import Mapping
from typing import ClassVar

from netlang.engine.code import NumPy
from netlang.maths.activations import ACTIVATIONS
from netlang.maths.formula import Expression, Formula, Function, Variable, names_in
from netlang.maths.notation import Written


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
