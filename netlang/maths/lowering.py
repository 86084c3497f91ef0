"""A formula in the few forms that every back end has, be it NumPy or ONNX; and when it rounds."""

from dataclasses import replace

from netlang.maths.formula import LOGIC, Formula, Function, Operation, apply, is_truth, parts

NEGATED = {"not": "or", "nand": "and", "nor": "or", "xnor": "xor"}
_ROUNDING = ("exp", "log", "sqrt", "sin", "cos", "tanh")


def lowered(formula: Formula) -> Formula:
    """Functions are written out, logic is arithmetic, and long sums and the like go in pairs."""
    if not isinstance(formula, Operation):
        return formula
    operator, operands = formula.operator, formula.operands
    if isinstance(operator, Function):
        return lowered(operator.body_on(*operands))
    if operator in (*LOGIC, "count"):
        return lowered(_by_counting(operator, operands))
    if operator not in ("+", "*", "min", "max"):
        return replace(formula, operands=tuple(map(lowered, operands)))
    paired = lowered(operands[0])
    for operand in operands[1:]:
        paired = apply(operator, paired, lowered(operand))
    return paired


def _by_counting(gate: str, operands: tuple[Formula, ...]) -> Formula:
    if gate in NEGATED:
        return apply("==", _by_counting(NEGATED[gate], operands), 0)
    count = apply("+", *(apply(">", operand, 0) for operand in operands))
    if gate == "and":
        return apply("==", count, len(operands))
    if gate == "or":
        return count > 0
    if gate == "xor":
        return apply("mod", count, 2)
    return count


def always_rounds(formula: Formula) -> bool:
    """Whether it gives a float for any exact values of its variables."""
    formula = lowered(formula)
    if not isinstance(formula, Operation) or is_truth(formula):
        return False
    rounded = list(map(always_rounds, formula.operands))
    if formula.operator in ("if", "min", "max"):  # either of the last two may be the result
        return all(rounded[-2:])
    return formula.operator in _ROUNDING or any(rounded)


def never_rounds(formula: Formula) -> bool:
    return not any(part.operator in _ROUNDING for part in operations(formula))


def operations(formula: Formula) -> list[Operation]:
    return [part for part in parts(lowered(formula)) if isinstance(part, Operation)]
