"""What pdflatex must be told of some notes: above all their signs, in prose, titles or code."""

import re
import textwrap

from netlang.document import markup, signs

# As \DeclareUnicodeCharacter does, but also after the preamble. Other engines ignore the result.
_DECLARE = r"\def\netlangsign#1{\protected\expandafter\gdef\csname u8:\detokenize{#1}\endcsname}"
NO_BREAK = r"`\nopagebreak`{=latex}"  # after the line that it stands in


def declarations(text: str) -> str:
    """LaTeX for those that it holds, if any."""
    known = {*signs.MATHS, *signs.SUBSCRIPTS, *signs.SUPERSCRIPTS}
    lines = [
        f"\\netlangsign{{{sign}}}{{{markup.tex(sign)}}}%\n"
        for sign in markup.unset(text)
        if sign in known
    ]
    return f"{_DECLARE}%\n{''.join(lines)}" if lines else ""


def for_pandoc(markdown: str) -> str:
    """Metadata to go at its end, under the keys that the author has not used.

    Only the first key serves a title, and only the second outlasts pandoc's `-H`.
    """
    latex = declarations(markdown)
    keys = [key for key in ("header-includes", "include-before") if f"{key}:" not in markdown]
    if not latex or not keys:
        return ""
    raw = textwrap.indent(f"```{{=latex}}\n{latex}```\n", "  ")
    repeats = "".join(f"{key}: *signs\n" for key in keys[1:])
    return f"\n\n---\n{keys[0]}: &signs |\n{raw}{repeats}---\n"


def kept_with_next(result: str) -> str:
    """To pandoc a bold line is no heading, and a page could end with it."""
    if result.startswith("```"):
        return result
    return re.sub(r"(?m)^\*\*.*\*\*$", lambda line: line[0] + NO_BREAK, result)
