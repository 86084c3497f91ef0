"""A node marked `class=formula`, whose label has a formula, or an operator for its edges."""

import re

from netlang.builder import statements as st
from netlang.errors import Span, error
from netlang.read.net import parse
from netlang.write import spelling

NAMED_NUMBER = re.compile(r'(\w+|"[^"]*") = \S+')
_BETWEEN = ("+", "×", "*")


def equation(name: st.Name, words: str, sources: list[str], span: Span) -> st.Equation:
    """`sources` are where the edges into the node start."""
    operands = [spelling.name(source) for source in sources]
    if not sources and re.fullmatch(r"[-−]?[0-9][0-9./e+−-]*", words):  # a start, once unrolled
        words = f"linear({words})"
    elif words in _BETWEEN:
        words = f" {words} ".join(operands)
    elif words == "−" and len(operands) == 1:
        words = f"-{operands[0]}"
    elif words.isidentifier() and st.plain_name(words) not in sources:
        words = f"{words}({', '.join(operands)})"
    (net,) = parse(f"net {{{spelling.name(name.text)} = {words}\n}}", "file", span)
    match net.statements:
        case (st.Equation() as found,):
            return found._replace(members=(name,))
    raise error("this label holds more than a formula", span)


def edge_defaults(looks: list[st.Attributes]) -> list[st.Defaults]:
    """Only a default can give a label or a colour to the edges of an equation."""
    given = [look for look in looks if look]
    if not given:
        return []
    if len({tuple((a.name, str(a.value)) for a in look) for look in looks}) > 1:
        hint = "give them all the same label and colour, or none"
        raise error("the edges into formulas must look alike", given[0][0].span, hint)
    return [st.Defaults("edge", given[0])]


def check_edges(equation: st.Equation, sources: list[str], nodes: set[str], span: Span) -> None:
    """The picture and the formula must agree, or an edit of one would be lost."""
    mentions = (x.member for x in st.pieces(equation.right.formula) if isinstance(x, st.Mention))
    words = {member.text for member in mentions if isinstance(member, st.Name)}
    named = {word if word in nodes else word.rstrip("⁰¹²³⁴⁵⁶⁷⁸⁹") for word in words} & nodes  # x²
    if odd := sorted(named.symmetric_difference(sources)):
        hint = "an edge leads in from each node that the formula names, and from no other"
        raise error(f"this formula and the edges into it disagree about '{odd[0]}'", span, hint)
