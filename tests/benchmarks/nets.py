"""The nets that are timed."""

from itertools import pairwise

import numpy as np
from timing import SPECS

import netlang


def arrays(sizes, seed=0):
    dice = np.random.default_rng(seed)
    weights = [dice.normal(size=(b, a)) / a**0.5 for a, b in pairwise(sizes)]
    return weights, [dice.normal(size=size) for size in sizes[1:]]


def dense(sizes, activation="sigmoid"):
    return netlang.from_layers(*arrays(sizes), activation)


def majority(count):
    return f"""net majority {{
      input x1..x{count}; output y [activation=step, bias={-count / 2}]; input -> y [weight=1]
      expect y = count(input) > {count // 2}
    }}"""


def adder(bits):
    """Of NAND gates. Its inputs are a0, b0, a1, b1 and so on."""
    total = " + ".join(f"{2**i} * (a{i} + b{i})" for i in range(bits))
    lines = [f"input {', '.join(f'a{i}, b{i}' for i in range(bits))}", f"output s0..s{bits}"]
    lines.append("s0, c1 = half_adder(a0, b0)")
    for i in range(1, bits):
        lines.append(f"s{i}, {'s' if i == bits - 1 else 'c'}{i + 1} = full_adder(a{i}, b{i}, c{i})")
    lines += [f"expect s{i} = (({total}) mod {2 ** (i + 1)}) >= {2**i}" for i in range(bits + 1)]
    uses = "".join(f'use "{SPECS / name}_adder.net"\n' for name in ("half", "full"))
    return uses + "net adder {\n" + "\n".join(lines) + "\n}"
