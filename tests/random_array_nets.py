"""Random nets of arrays, each with the same function written in PyTorch's own terms."""

import math
import random
from typing import NamedTuple

import numpy as np


class Value(NamedTuple):
    source: str
    torch: str  # in `torch`, `F` and the names of the net
    shape: tuple


def lists(array):
    return str(np.asarray(array).tolist())


class RandomNet:
    """Its numbers are short decimals, so a small net is exact and seldom meets a kink."""

    def __init__(self, seed, first=None, scale=1):
        self.dice, self.scale = random.Random(seed), scale
        self.arrays, self.params, self.nodes = {}, [], []
        shape = self.dice.choice([(5,), (3, 4), (4, 4), (2, 4, 5), (1, 5, 4)])
        shape = (*shape[:-2], *(length * scale for length in shape[-2:]))
        self.arrays["X"] = self.numbers(shape)
        value = self.entry_by_entry(Value("X", "X", shape), with_param=True)
        for step in (first, None, None):
            found = None
            while found is None:
                found = getattr(self, step or self.dice.choice(OPERATIONS))(value)
                step = None if self.dice.random() < 0.05 else step
                if found is None and step:
                    value = self.reshape(value)
            value = self.node(found) if self.dice.random() < 0.6 else found
            if not value.shape:
                break
        self.output = self.node(value)

    def numbers(self, shape):
        count = math.prod(shape)
        return np.reshape([self.dice.randint(-999, 999) / 1000 for _ in range(count)], shape)

    def param(self, *shape):
        name = f"p{len(self.params)}"
        self.arrays[name] = self.numbers(shape)
        self.params.append(name)
        return name

    def node(self, value):
        name = f"n{len(self.nodes)}"
        self.nodes.append((name, value))
        return Value(name, name, value.shape)

    @property
    def text(self):
        lines = [f"input X = {lists(self.arrays['X'])}", f"output {self.output.source}"]
        lines += [f"param {name} = {lists(self.arrays[name])}" for name in self.params]
        lines += [f"{name} = {value.source}" for name, value in self.nodes]
        return "net random {\n  " + "\n  ".join(lines) + "\n}\n"

    def in_torch(self, **given):
        """The value of every name. Those that were given can be differentiated by."""
        import torch

        arrays = self.arrays | given
        known = {
            x: torch.as_tensor(a, dtype=torch.float64).requires_grad_() for x, a in arrays.items()
        }
        for name, value in self.nodes:
            known[name] = eval(value.torch, {"torch": torch, "F": torch.nn.functional}, known)
        return known

    # Each operation gives None where the shape does not suit it.

    def entry_by_entry(self, x, with_param=False):
        if not with_param and self.dice.random() < 0.5:
            source, torch = self.dice.choice(CURVES)
            return Value(source.format(x.source), torch.format(x.torch), x.shape)
        trailing = x.shape[self.dice.randint(0, len(x.shape)) :]
        p = self.param(*(self.dice.choice([1, length, length]) for length in trailing))
        source, torch = self.dice.choice(PAIRS)
        return Value(source.format(x.source, p), torch.format(x.torch, p), x.shape)

    def product(self, x):
        m, lead = (
            self.dice.randint(1, 3),
            self.dice.choice([(), (), (2,)] if len(x.shape) < 3 else [()]),
        )
        if self.dice.random() < 0.5:
            other = self.dice.choice([(x.shape[-1],), (*lead, x.shape[-1], m)])
            p, shapes = self.param(*other), (x.shape, other)
            source, torch = f"({x.source}) @ {p}", f"({x.torch}) @ {p}"
        else:
            inner = x.shape[-2:][0]
            other = self.dice.choice([(inner,), (*lead, m, inner)])
            p, shapes = self.param(*other), (other, x.shape)
            source, torch = f"{p} @ ({x.source})", f"{p} @ ({x.torch})"
        return Value(source, torch, np.matmul(*map(np.zeros, shapes)).shape)

    def gram(self, x):
        x = self.node(x)
        if len(x.shape) == 1:
            return Value(f"{x.source} @ {x.source}", f"{x.torch} @ {x.torch}", ())
        source, torch = f"{x.source} @ transpose({x.source})", f"{x.torch} @ {x.torch}.mT"
        return Value(source, torch, (*x.shape[:-1], x.shape[-2]))

    def dense(self, x):
        units = self.dice.randint(1, 4)
        weights = [self.param(units, x.shape[-1]), self.param(units)][: self.dice.randint(1, 2)]
        if len(weights) == 1:
            del self.arrays[self.params.pop()]
        rest = ", ".join(weights)
        return Value(
            f"dense({x.source}, {rest})", f"F.linear({x.torch}, {rest})", (*x.shape[:-1], units)
        )

    def reduction(self, x):
        name, torch = self.dice.choice(list(REDUCTIONS.items()))
        if self.dice.random() < 0.3:
            return Value(
                f"{name}({x.source})",
                torch.format(x.torch, f"dim={tuple(range(len(x.shape)))}"),
                (),
            )
        axis = self.dice.randrange(-len(x.shape), len(x.shape))
        shape = np.zeros(x.shape).sum(axis, keepdims=True).shape
        along = f"dim={axis}, keepdim=True"
        return Value(f"{name}({x.source}, axis={axis})", torch.format(x.torch, along), shape)

    def softmax(self, x):
        if len(x.shape) < 2 or self.dice.random() < 0.5:
            return Value(f"softmax({x.source})", f"({x.torch}).softmax(-1)", x.shape)
        hidden = f"torch.ones({x.shape[-2:]}).triu(1).bool()"
        torch = f"({x.torch}).masked_fill({hidden}, -torch.inf).softmax(-1)"
        return Value(f"softmax({x.source}, mask=causal)", torch, x.shape)

    def conv(self, x):
        axes = min(len(x.shape), 2)
        has_channels = len(x.shape) == 3
        if len(x.shape) == 2 and self.dice.random() < 0.3:
            axes, has_channels = 1, True
        if len(x.shape) > 3:
            return None
        size = [self.dice.randint(1, min(3, length)) for length in x.shape[-axes:]]
        stride = [self.dice.randint(1, 2) for _ in size]
        padding = self.dice.choice([0, 0, 1, 2, "same"])
        stride = [1] * axes if padding == "same" else stride
        lead = (self.dice.randint(1, 3), x.shape[0]) if has_channels else ()
        K, b = self.param(*lead, *size), self.param(*lead[:1]) if self.dice.random() < 0.5 else None
        source = f"conv({x.source}, {K}{f', {b}' if b else ''}, stride={stride}, padding={padding})"
        image, kernel, bias = f"({x.torch})", K, b
        if not has_channels:
            image, kernel, bias = f"{image}[None]", f"{K}[None, None]", b and f"{b}[None]"
        torch = f"F.conv{axes}d({image}, {kernel}, {bias}, {stride}, {padding!r})"
        each = zip(x.shape[-axes:], size, stride, strict=True)
        places = [n if padding == "same" else (n + 2 * padding - k) // s + 1 for n, k, s in each]
        return Value(source, torch if has_channels else f"{torch}[0]", (*lead[:1], *places))

    def pool(self, x):
        axes, kind = min(len(x.shape), 2), self.dice.choice(["max", "avg"])
        if min(x.shape[-axes:]) < 2 or len(x.shape) > 3:
            return None
        size = self.dice.randint(2, min(3, *x.shape[-axes:]))
        stride, padding = self.dice.choice([None, 1, 2]), self.dice.randint(0, 1)
        options = f"{size}{f', stride={stride}' if stride else ''}, padding={padding}"
        torch = f"F.{kind}_pool{axes}d(({x.torch})[None], {options})[0]"
        places = [(n + 2 * padding - size) // (stride or size) + 1 for n in x.shape[-axes:]]
        return Value(f"{kind}pool({x.source}, {options})", torch, (*x.shape[:-axes], *places))

    def transpose(self, x):
        if len(x.shape) < 2:
            return None
        if self.dice.random() < 0.5:
            return Value(f"transpose({x.source})", f"({x.torch}).mT", np.zeros(x.shape).mT.shape)
        axes = self.dice.sample(range(len(x.shape)), len(x.shape))
        shape = tuple(x.shape[axis] for axis in axes)
        return Value(f"transpose({x.source}, axes={axes})", f"({x.torch}).permute({axes})", shape)

    def reshape(self, x):
        count = math.prod(x.shape)
        if self.dice.random() < 0.3:
            return Value(f"flatten({x.source})", f"({x.torch}).flatten()", (count,))
        rows = self.dice.choice([n for n in range(1, count + 1) if count % n == 0])
        shape = [rows, self.dice.choice([-1, count // rows])]
        return Value(
            f"reshape({x.source}, {shape})", f"({x.torch}).reshape({shape})", (rows, count // rows)
        )

    def concat(self, x):
        x, axis = self.node(x), self.dice.randrange(-len(x.shape), len(x.shape))
        p, shape = self.param(*x.shape), list(x.shape)
        shape[axis] *= 3
        source = f"concat({x.source}, {p}, tanh({x.source}), axis={axis})"
        return Value(source, f"torch.cat([{x.torch}, {p}, {x.torch}.tanh()], {axis})", tuple(shape))


OPERATIONS = ["entry_by_entry", "product", "gram", "dense", "reduction", "softmax"]
OPERATIONS += ["conv", "pool", "transpose", "reshape", "concat"]
CURVES = [
    ("relu({})", "({}).relu()"),
    ("sigmoid({})", "({}).sigmoid()"),
    ("gelu({})", "F.gelu({})"),
    ("({})^2", "({}) ** 2"),
    ("sqrt(({})^2 + 1)", "(({}) ** 2 + 1).sqrt()"),
]
PAIRS = [
    ("({}) + {}", "({}) + {}"),
    ("({}) * {}", "({}) * {}"),
    ("{1} - ({0})", "{1} - ({0})"),
    ("({}) / (2 + {})", "({}) / (2 + {})"),
    ("max({}, {} - 0.5005)", "torch.maximum({}, {} - 0.5005)"),
    ("if({1} > 0, {0}, {1} * ({0}))", "torch.where({1} > 0, {0}, {1} * ({0}))"),
]
REDUCTIONS = {
    "sum": "({}).sum({})",
    "mean": "({}).mean({})",
    "var": "({}).var({}, correction=0)",
    "max": "({}).amax({})",
    "min": "({}).amin({})",
}
