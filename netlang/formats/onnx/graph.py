"""The equations that a model's operators have made so far, with names for their nodes and weights.

A net takes one example, so the first axis of a tensor is left off wherever its length is 1.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from netlang import limits
from netlang.engine.integers import Array
from netlang.errors import NetlangError, error
from netlang.language import statements as st
from netlang.maths import shapes
from netlang.maths.arrays import array
from netlang.maths.equations import Equation
from netlang.maths.formula import (
    Formula,
    Operation,
    Shape,
    Tensor,
    Variable,
    names_in,
    substituted,
)
from netlang.maths.numbers import exact
from netlang.maths.shaping import settled

FAR = 1e38  # stands for ∞, which is only ever a mask
SCOPE = "netlang reads dense layers, convolution, pooling, normalisation and attention"
ACROSS_ROWS = "across the rows of a batch"
CUTS = "on a computed value, and a net cannot cut an array up"


class Unsupported(Exception):
    """A known operator, used in a way that no net can follow."""


def refusal(where: str, fault: Exception) -> NetlangError:
    if isinstance(fault, Unsupported):
        return error(f"cannot read {where}, which is used {fault}", hint=SCOPE)
    if isinstance(fault, NetlangError):
        return error(f"cannot read {where}: {fault.diagnostics[0].message}", hint=SCOPE)
    return error(f"cannot read {where}: {fault}", hint=SCOPE)


class Computed(NamedTuple):
    """A tensor that depends on the input."""

    formula: Formula
    shape: Shape  # as the model has it, for a batch of one row
    # The axis that counts the rows. It is counted from the end, where broadcasting leaves it.
    batch: int | None = None
    node: str = ""  # the name that it will get, once it holds a layer
    padding: shapes.Padding = ()  # of zeros, which the window that follows must take over
    is_integer: bool = False  # by its type, in which a division rounds

    def shape_for(self, rows: int) -> Shape:
        shape = list(self.shape)
        if self.batch is not None:
            shape[self.batch] *= rows
        return tuple(shape)

    def refuse_padding(self) -> None:
        if self.padding:
            raise Unsupported("after a Pad, which only a Conv or an AveragePool can follow")

    def go_along(self, axes: Iterable[int]) -> None:
        """Refuses an operation along these axes, if that would mix the rows."""
        if any(axis % len(self.shape) - len(self.shape) == self.batch for axis in axes):
            raise Unsupported(ACROSS_ROWS)


class Decision(NamedTuple):
    """The class that the scores pick, which a classifier gives beside them."""

    scores: Computed
    classes: tuple[str, ...] = ()
    bits: Computed | None = None  # where each score is decided by itself


def numbers_of(name: str, output: Computed | Decision) -> Computed:
    if isinstance(output, Computed):
        return output
    if output.bits is None:
        hint = "export the scores that go into ArgMax as an output"
        raise error(f"the output '{name}' comes from ArgMax, which no neuron computes", hint=hint)
    return output.bits


def shared_batch(operands: Sequence[Any], matrix_axes: int = 0) -> int | None:
    """Of operands that are broadcast together, in all but so many of their last axes."""
    batched = [x for x in operands if isinstance(x, Computed) and x.batch is not None]
    ways = {(x.batch, x.shape[x.batch]) for x in batched if x.batch is not None}
    if not ways:
        return None
    (batch, _), *other_ways = ways
    fixed = (x for x in operands if not isinstance(x, Computed) or x.batch is None)
    lengths = {x.shape[batch] for x in fixed if matrix_axes < -batch <= len(x.shape)}
    if other_ways or lengths - {1}:
        raise Unsupported(ACROSS_ROWS)
    return batch


def own(shape: Sequence[int]) -> Shape:
    return tuple(map(int, shape[1:] if shape[:1] == (1,) else shape))


class Graph:
    def __init__(self) -> None:
        self.inputs: dict[str, Shape] = {}
        self.outputs: dict[str, Computed | Decision] = {}  # by the model's names
        self.equations: dict[str, Formula] = {}
        self.params: dict[str, Tensor] = {}
        self.shapes: dict[str, Shape] = {}
        self._cuts: dict[str, str] = {}  # the nodes that pick entries, each with its operator
        self._numbers = Counter[str]()
        self._learnt: dict[int, Array] = {}  # the initializers, by identity
        self._named: dict[tuple[int, Shape], Variable] = {}
        self._node = ""  # that the operator at work belongs to

    def for_the_engine(self) -> Iterator[Equation]:
        """Its equations, with settings in place of their options."""
        for name, formula in self.equations.items():
            is_settled = name in self._cuts
            yield Equation(name, formula if is_settled else settled(formula, self.shapes).formula)

    def statements(self) -> Iterator[st.Statement]:
        """As a net of arrays."""
        for where in self._cuts.values():
            raise refusal(where, Unsupported(CUTS))
        for name, shape in self.inputs.items():
            settings: st.Settings = {"shape": list(shape)}
            yield st.Declare(st.Name("input"), st.names([name]), st.attributes(settings))
        names = numbered("y", len(self.outputs))
        for name, output in zip(names, self.outputs.items(), strict=True):
            self.equations[name] = self._renamed(numbers_of(*output), name)
        yield st.Declare(st.Name("output"), st.names(names))
        used = {name for formula in self.equations.values() for name in names_in(formula)}
        yield from (st.Param(st.Name(x), each) for x, each in self.params.items() if x in used)
        yield from (st.Equation(st.names([x]), st.Term(f)) for x, f in self.equations.items())

    def _renamed(self, output: Computed, name: str) -> Formula:
        """An output's own weights are called after it."""
        formula = output.formula
        others = {x for other in self.equations.values() for x in names_in(other)}
        for old in names_in(formula):
            if output.node and old.startswith(f"{output.node}.") and old not in others:
                new = name + old.removeprefix(output.node)
                self.params[new] = self.params[old]
                formula = substituted(formula, {old: Variable(new)})
        return formula

    # From tensors to formulas

    def _as(self, formula: Formula, shape: Sequence[int], batch: int | None) -> Computed:
        """A result, with the axes that the net gives a tensor of this shape."""
        whole = tuple(map(int, shape))
        return Computed(self._reshaped(formula, own(whole)), whole, batch, self._node)

    def _then(self, x: Computed, formula: Formula) -> Computed:
        return self._as(formula, x.shape, x.batch)

    def _reshaped(self, formula: Formula, shape: Shape) -> Formula:
        if isinstance(formula, Operation) and formula.operator in ("reshape", "flatten"):
            formula = formula.operands[0]
        if settled(formula, self.shapes).shape == shape:
            return formula
        if not shape:
            return array("sum", formula)
        return array("reshape", formula, shape=shape) if shape[1:] else array("flatten", formula)

    def _whole(self, x: Any) -> Formula:
        """With all the axes that the model gives it."""
        return self._reshaped(self._formula(x), x.shape)

    def _formula(self, x: Any, letter: str = "c") -> Formula:
        if isinstance(x, Computed):
            x.refuse_padding()
            return x.formula
        if x.size == 1:
            return tensor_of(x, ()).entries[0]
        shape = own(x.shape)
        return self._param(x, shape, letter) if id(x) in self._learnt else tensor_of(x, shape)

    def _param(self, x: Any, shape: Shape, letter: str, is_turned: bool = False) -> Formula:
        if isinstance(x, Computed):
            return self._reshaped(self._formula(x), shape)
        if (id(x), shape) in self._named and not is_turned:
            return self._named[id(x), shape]
        self._node = self._node or self._fresh("node")
        self._numbers[f"{self._node}.{letter}"] += 1
        count = self._numbers[f"{self._node}.{letter}"]
        name = f"{self._node}.{letter}{count if count > 1 else ''}"
        if is_filled(x) and x.flat[0] not in (0, 1):
            self.params[name] = Tensor(shape)
        else:
            self.params[name] = tensor_of(x.T if is_turned else x, shape, is_mask=letter != "W")
        self.shapes[name], self._learnt[id(x)] = shape, x
        if not is_turned:
            self._named[id(x), shape] = Variable(name)
        return Variable(name)

    def _before_moves(self, formula: Formula) -> Formula:
        """What gave these values, whatever has moved them about since."""
        match formula:
            case Variable(name) if name in self.equations:
                return self._before_moves(self.equations[name])
            case Operation("reshape" | "flatten" | "transpose" | "take", (inner,)):
                return self._before_moves(inner)
        return formula

    # Where one node ends and the next begins

    def _fresh(self, kind: str) -> str:
        self._numbers[kind] += 1
        return f"{kind}{self._numbers[kind]}"

    def _kept(self, x: Computed) -> Computed:
        """As a node of its own."""
        if isinstance(x.formula, Variable):
            return x
        name = x.node or self._fresh("node")
        self.equations[name], self.shapes[name] = x.formula, own(x.shape)
        return x._replace(formula=Variable(name), node="")

    def _ended(self, x: Computed) -> Computed:
        """A layer keeps its own shape, so whatever moves its entries belongs to the next node."""
        self._node = ""
        return self._kept(x) if x.node else x

    def _layer(self, kind: str, *inputs: Any) -> list[Any]:
        """Begins a node. What comes before it has one of its own, if it holds a layer."""
        kept = [self._kept(x) if isinstance(x, Computed) and x.node else x for x in inputs]
        self._node = self._fresh(kind)
        return kept

    def _picked(self, x: Computed, places: Array, where: str) -> Formula:
        """Some of its entries in a row. Only neurons can follow that, by their choice of edges."""
        entries = settled(array("flatten", self._whole(self._ended(x))), self.shapes).formula
        name = self._fresh("picked")
        self.equations[name] = array("take", entries, places=tuple(places.tolist()), axis=0)
        self.shapes[name], self._cuts[name] = places.shape, where
        return Variable(name)


def is_filled(x: Any) -> bool:
    """With one number, as the weights of a model are that is published without them."""
    return isinstance(x, np.ndarray) and x.size > 1 and not any(x.strides)


def tensor_of(x: Array, shape: Shape, is_mask: bool = True) -> Tensor:
    """Only what may be a mask may be infinite."""
    limits.HELD.check(x.size)
    entries = np.ravel(x).reshape(shape).ravel()  # which refuses a misfit
    if entries.dtype.kind != "f":
        return Tensor(shape, entries + 0)
    if np.isnan(entries).any() or (not is_mask and np.isinf(entries).any()):
        raise error("this model has weights that are nan or infinite", hint="train it again")
    return Tensor(shape, np.nan_to_num(entries, posinf=FAR, neginf=-FAR))


def single(number: float) -> Formula:
    """An attribute, which ONNX keeps in single precision."""
    return exact(np.float32(number))


def numbered(stem: str, count: int) -> list[str]:
    is_alone = count == 1 and not stem.endswith("_")
    return [stem] if is_alone else [f"{stem}{number}" for number in range(1, count + 1)]
