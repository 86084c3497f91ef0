"""Random nets as plain data and as source, and an evaluator that shares no code with netlang."""

import math
from fractions import Fraction
from typing import NamedTuple

from hypothesis import strategies as st

EXACT = ["step", "step_ge", "sign", "sign_ge", "signum", "relu", "leaky_relu", "linear"]
SMOOTH = ["sigmoid", "tanh"]
# Few and small, so that sums often tie, and tenths, so that floats would miss those ties.
NUMBERS = ["0", "1", "-1", "2", "0.1", "0.2", "-0.3", "0.7", "-0.8", "0.5", "-0.1", "1/3", "-2/3"]
FUNCTIONS = {
    "step": lambda z: int(z > 0),
    "step_ge": lambda z: int(z >= 0),
    "sign": lambda z: 1 if z > 0 else -1,
    "sign_ge": lambda z: 1 if z >= 0 else -1,
    "signum": lambda z: (z > 0) - (z < 0),
    "relu": lambda z: max(z, z * 0),
    "leaky_relu": lambda z: max(z, z / 100),
    "linear": lambda z: z,
    "sigmoid": lambda z: (1 + math.tanh(z / 2)) / 2,
    "tanh": math.tanh,
}


class Unit(NamedTuple):
    name: str
    activation: str
    bias: str
    weights: dict


class Plain(NamedTuple):
    inputs: list
    units: list
    outputs: list
    softmax: bool

    def text(self):
        lines = [f"input {', '.join(self.inputs)}", f"output {', '.join(self.outputs)}"]
        lines += ["output [activation=softmax]"] * self.softmax
        for name, activation, bias, weights in reversed(self.units):
            kind = "" if self.softmax and name in self.outputs else f", activation={activation}"
            lines.append(f"{name} [bias={bias}{kind}]")
            lines += [f"{source} -> {name} [weight={w}]" for source, w in weights.items()]
        return "net random {\n" + "\n".join(lines) + "\n}"

    def evaluate(self, row):
        """Every node's value, the neurons that tie, and whether floats came close to deciding."""
        values = {name: Fraction(str(x)) for name, x in zip(self.inputs, row, strict=True)}
        ties, is_close, sums = set(), False, {}
        for name, activation, bias, weights in self.units:
            terms = [Fraction(w) * values[source] for source, w in weights.items() if Fraction(w)]
            z = sums[name] = Fraction(bias) + sum(terms)
            values[name] = FUNCTIONS[activation](z)
            if activation.startswith(("step", "sign")) and not (
                self.softmax and name in self.outputs
            ):
                is_close |= isinstance(z, float) and abs(z) < 1e-9
                ties |= {name} if z == 0 else set()
        if self.softmax:
            for name in self.outputs:
                values[name] = 1 / sum(
                    math.exp(min(sums[o] - sums[name], 700)) for o in self.outputs
                )
        return values, ties, is_close


@st.composite
def nets(draw, activations=EXACT + SMOOTH, numbers=NUMBERS, softmax=True):
    inputs = [f"x{i}" for i in range(1, draw(st.integers(1, 4)) + 1)]
    number, units, earlier = st.sampled_from(numbers), [], []
    previous = inputs
    for depth in range(draw(st.integers(1, 4))):
        kind, is_dense, layer = draw(st.sampled_from(activations)), draw(st.booleans()), []
        for i in range(draw(st.integers(1, 4))):
            sources = previous
            if not is_dense:
                kind = draw(st.sampled_from(activations))
                sources = draw(
                    st.lists(st.sampled_from(earlier + previous), unique=True, max_size=4)
                )
            layer.append(
                Unit(f"n{depth}_{i}", kind, draw(number), {s: draw(number) for s in sources})
            )
        units += layer
        earlier, previous = earlier + previous, [unit.name for unit in layer]
    used = {source for unit in units for source in unit.weights}
    outputs = draw(st.permutations([unit.name for unit in units if unit.name not in used]))
    return Plain(
        inputs, units, outputs, softmax and len(outputs) > 1 and draw(st.integers(0, 4)) == 0
    )


def rows(width, values=(0, 1, -1, 2, 0.1, 0.5, -0.3, 3.0)):
    return st.lists(st.tuples(*[st.sampled_from(values)] * width), min_size=1, max_size=12)
