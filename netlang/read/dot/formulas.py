"""A node marked `class=formula`, whose label has a formula, or an operator for its edges."""

import re
from collections.abc import Collection, Iterator

from netlang.builder import statements as st
from netlang.errors import Span, error
from netlang.ir.network import Delay
from netlang.ir.quoting import QUOTED
from netlang.maths.formula import Formula, Operation
from netlang.read.net import parse
from netlang.write import spelling
from netlang.write.dot import is_function_sign

NAMED_NUMBER = re.compile(rf"(\w+|{QUOTED.pattern}) = \S+")
_BETWEEN = ("+", "×", "*")


def equation(name: st.Name, words: str, sources: list[Delay], span: Span) -> st.Equation:
    """`sources` are where the edges into the node start. A plain edge has a delay of 0 steps."""
    operands = [_shown(x._replace(node=spelling.guarded_name(x.node))) for x in sources]
    if not sources and re.fullmatch(r"[-−]?[0-9][0-9./e+−-]*", words):  # a start, once unrolled
        words = f"{words} + 0"
    elif words in _BETWEEN:
        words = f" {words} ".join(operands)
    elif words == "−" and len(operands) == 1:
        words = f"-{operands[0]}"
    elif is_function_sign(words, [source.node for source in sources]):
        words = f"{words}({', '.join(operands)})"
    (net,) = parse(f"net {{{spelling.name(name.text)} = {words}\n}}", "file", span)
    match net.statements:
        case (st.Equation() as found,):
            # The builder would look for numbers such as 2e1 in all the DOT that the span covers.
            return found._replace(members=(name,), right=found.right._replace(span=None))
    raise error("this label holds more than a formula", span)


def check_edges(
    equation: st.Equation,
    sources: list[Delay],
    nodes: set[str],
    params: Collection[str],
    span: Span,
) -> None:
    """The picture and the formula must agree, or an edit of one would be lost."""
    named = set(_named(equation.right.formula, nodes, params))
    if odd := sorted(named.symmetric_difference(sources)):
        hint = "an edge leads in from each node that the formula names, and from no other"
        message = f"this formula and the edges into it disagree about '{_shown(odd[0])}'"
        raise error(message, span, hint)


def _named(formula: Formula, nodes: set[str], params: Collection[str]) -> Iterator[Delay]:
    for part in st.pieces(formula):
        if isinstance(part, st.Mention) and isinstance(part.member, st.Name):
            word = part.member.text
            node = word if word in nodes else word.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹")  # x²
            if node in nodes and word not in params:
                yield Delay(node, 0)
        elif isinstance(part, st.Applied) and part.name.text in nodes and "t" not in nodes:
            match [argument.formula for argument in part.arguments]:
                case [Operation("+", (st.Mention(st.Name("t")), int(back)))]:
                    yield Delay(part.name.text, -back)


def _shown(source: Delay) -> str:
    return source.shown if source.steps else source.node
