"""Colours for `.net` source, wherever Pygments is used: Sphinx, MkDocs, minted and others.

Pygments finds it by its entry point. It follows `language/net.lark` without loading it, and takes
any text, since notes show faulty nets too.
"""

from pygments.lexer import RegexLexer, bygroups, include, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text

NAME = r"[^\W\d][\w\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0dff\u0e31-\u0e4e]*"
STATEMENTS = ("use", "layer", "node", "edge", "param", "expect", "title")
LOGIC = ("and", "nand", "or", "nor", "xor", "xnor", "not", "mod", "within")
# Such a word can also be a name, but then an arrow, a comma or the statement's end comes next.
BEFORE_OPERAND = r"(?=\b[ \t]*(?![-−–]>)[-−–+\w\"({.])"


class NetlangLexer(RegexLexer):
    name = "netlang"
    aliases = ("netlang",)
    filenames = ("*.net",)

    tokens = {  # noqa: RUF012
        "root": [
            (
                rf"(?i)(net|function)([ \t]+)({NAME})",
                bygroups(Keyword, Text.Whitespace, Name.Function),  # type: ignore[no-untyped-call]
            ),
            (words(("net", "input", "output", *STATEMENTS), "(?i)", r"\b"), Keyword),
            (words(LOGIC, "(?i)", BEFORE_OPERAND), Operator.Word),
            (r"\[", Punctuation, "attributes"),
            include("anywhere"),
        ],
        "attributes": [
            (rf"{NAME}(?=\s*=)", Name.Attribute),
            (r"\[", Punctuation, "#push"),
            (r"\]", Punctuation, "#pop"),
            (r"\}", Punctuation, "#pop"),  # the bracket was never closed
            include("anywhere"),
        ],
        "anywhere": [
            (r"\s+", Text.Whitespace),
            (r"(?<![0-9])//.*|#.*", Comment.Single),
            (r"/\*[\s\S]*?(?:\*/|\Z)", Comment.Multiline),
            (r'"(?:\\"|[^"\n])*"?', String),
            (r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?", Number),
            (r"\?", Keyword.Constant),
            (rf"{NAME}(?=\()", Name.Function),
            (NAME, Name),
            (r"[-−–]>|\.\.\.?|[-−–+*·⋅×/@^<>=!≤≥≠→…]", Operator),
            (r"[(){}\],;]", Punctuation),
            (r".", Text),
        ],
    }
