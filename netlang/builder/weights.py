"""The attribute `weight`: one number, a list or a matrix, dealt out over an arrow's edges."""

from netlang.builder import statements as st
from netlang.builder.attributes import Given, one_value
from netlang.builder.findings import Findings
from netlang.errors import Span, counted, error
from netlang.ir.network import Value

Row = tuple[Value, ...]


def weight_rows(given: Given, sources: int, targets: int, findings: Findings) -> list[Row]:
    """One row for each target. Weights that are left out, or faulty, are unknown."""
    if "weight" in given:
        with findings.carrying_on():
            return _rows(given["weight"], sources, targets)
    return [(None,) * sources] * targets


def _rows(weight: st.Attribute, sources: int, targets: int) -> list[Row]:
    value, span = weight.value, weight.value_span
    if isinstance(value, st.Matrix):
        return _matrix_rows(value, span, sources, targets)
    if not isinstance(value, list):
        return [(one_value(weight, "here"),) * sources] * targets
    if sources > 1 and targets > 1:
        hint = f"write {targets} rows of {sources}, one row per target: [[…], […]]"
        raise error("a flat list does not say which weight goes on which edge", span, hint)
    if len(value) != sources * targets:
        hint = "give one weight for each edge"
        if len(value) == sources + 1 and targets == 1:
            hint = "if the first or the last number is a bias, move it to the neuron: y [bias=…]"
        message = f"{counted(len(value), 'weight')} for {counted(sources * targets, 'edge')}"
        raise error(message, span, hint)
    return [tuple(value)] if targets == 1 else [(weight,) for weight in value]


def _matrix_rows(matrix: st.Matrix, span: Span | None, sources: int, targets: int) -> list[Row]:
    rows = list(matrix.rows)
    for i, row in enumerate(rows):
        if len(row) != len(rows[0]):
            message = f"row {i + 1} has {counted(len(row), 'weight')}, but row 1 has {len(rows[0])}"
            place = matrix.spans[i] if matrix.spans else span
            raise error(message, place, "every row of a matrix has the same length")
    found = len(rows), len(rows[0])
    wanted = (sources, targets) if matrix.transposed else (targets, sources)
    if found == wanted:
        return list(zip(*rows, strict=True)) if matrix.transposed else rows
    hint = f"write one row per {'source' if matrix.transposed else 'target'}"
    if found == wanted[::-1]:
        remedy = "take transpose(…) away" if matrix.transposed else "wrap it in transpose(…)"
        hint = f"it looks transposed: {hint}, or {remedy}"
    elif found == ((sources + 1, targets) if matrix.transposed else (targets, sources + 1)):
        line = "row" if matrix.transposed else "column"
        hint = f"if the first or the last {line} holds biases, move it to the neurons: [bias=[…]]"
    edges = f"{counted(sources, 'source')} and {counted(targets, 'target')}"
    has, needs = (f"{counted(count, 'row')} of {length}" for count, length in (found, wanted))
    message = f"this matrix has {has}, but {edges} need {needs}"
    raise error(message, span, hint)
