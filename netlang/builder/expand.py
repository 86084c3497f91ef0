"""The first pass: every range, layer, part, equation and default is spelt out."""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from netlang import limits
from netlang.builder import parts
from netlang.builder import statements as st
from netlang.builder.attributes import Given, defaults, of_edges
from netlang.builder.declarations import check_declarations, check_targets, with_params_listed
from netlang.builder.equations import Equations
from netlang.builder.findings import Findings
from netlang.builder.formulas import functions_of
from netlang.builder.functions import Functions
from netlang.builder.nodes import NodeAttributes
from netlang.builder.sets import Names, Sets
from netlang.errors import Span
from netlang.ir.network import Layer
from netlang.maths.numbers import Number


class Arrow(NamedTuple):
    """One `->`, which stands for an edge from each source to each target."""

    sources: Names
    targets: Names
    given: Given
    span: Span | None


class Draft(NamedTuple):
    definition: st.Definition  # with each part and equation as the statements that it stands for
    sets: Sets
    params: dict[str, Number]
    arrows: list[Arrow]
    nodes: NodeAttributes
    layers: tuple[Layer, ...]
    equations: Equations


def expand(
    definition: st.Definition,
    find_part: parts.FindPart | None,
    nets: Collection[str],
    findings: Findings,
) -> Draft:
    definition = with_params_listed(definition)
    sets = Sets(definition, findings)
    check_declarations(definition, sets, findings)
    functions = functions_of(definition, nets, findings)
    if find_part and definition.every(st.Call):
        definition = parts.Parts(find_part, sets, functions, findings).spelt_out(definition)
        sets = Sets(definition, findings, sets.places)
    equations = Equations(definition, sets, functions, findings)
    if definition.every(st.Equation):
        definition = equations.spelt_out()
        sets = Sets(definition, findings, sets.places)
    params = {
        p.name.text: p.value for p in definition.every(st.Param) if isinstance(p.value, Number)
    }
    arrows = _arrows(definition, sets, functions, findings)
    nodes = NodeAttributes(definition, sets, functions, findings)
    return Draft(definition, sets, params, arrows, nodes, nodes.layers(), equations)


def _arrows(
    definition: st.Definition, sets: Sets, functions: Functions, findings: Findings
) -> list[Arrow]:
    usual = defaults(definition, "edge", functions, findings)
    arrows, count = [], 0
    for edges in definition.every(st.Edges):
        given = of_edges(edges, usual, functions, findings)
        chain = [sets.expand(members) for members in edges.chain]
        for (sources, targets), written in zip(pairwise(chain), edges.chain[1:], strict=True):
            count += len(sources) * len(targets)
            limits.WEIGHTS.check(count, edges.span)
            check_targets(targets, written, sets, findings)
            arrows.append(Arrow(sources, targets, given, edges.span))
    return arrows
