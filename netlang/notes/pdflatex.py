"""What LaTeX must be told of some notes: above all their signs, in prose, titles or code."""

import re
import textwrap

from netlang.document import markup

# For pdflatex as \DeclareUnicodeCharacter does, but also after the preamble. The other engines
# leave out a sign that the font lacks, so there it becomes a command that looks at the font.
_DECLARE = r"""\ifdefined\Umathcode
\def\netlangsign#1#2{\begingroup\lccode`\~=`#1\lowercase{\endgroup\protected\gdef~}%
{\ifmmode#2\else\iffontchar\font`#1\string#1\else#2\fi\fi}\global\catcode`#1=13 }%
\else
\def\netlangsign#1{\protected\expandafter\gdef\csname u8:\detokenize{#1}\endcsname}%
\fi"""
NO_BREAK = r"`\nopagebreak`{=latex}"  # after the line that it stands in
_MOST_UNBROKEN_LINES = 18  # the truth table of four inputs, with its head
_TO_KEEP = re.compile(
    r"^(?P<fence>```+).*\n(?s:.*?)^(?P=fence)\n"  # a listing is matched to be passed over
    r"|^(?P<headings>(?:\*\*.*\*\*\n\n)*)(?P<table>(?:::: .*\n\n)?(?:\|.*\n)+)?",
    re.MULTILINE,
)


def declarations(text: str) -> str:
    """LaTeX for those that it holds, if any."""
    known = {*markup.MATHS, *markup.ALL_LOW, *markup.ALL_HIGH}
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


def room_for(lines: int) -> str:
    """A step down the page and back again, which ends the page first if the step does not fit."""
    step = f"{lines}\\baselineskip"
    return f"\\par\\vskip{step}\\penalty9999\\vskip-{step}\\vskip0pt\n"


def kept_together(markdown: str) -> str:
    """To pandoc a bold line is no heading, and a page could end with it, or in any table."""

    def kept(found: re.Match[str]) -> str:
        headings, rows = found["headings"] or "", (found["table"] or "").count("\n")
        if not headings and not rows:
            return found[0]
        # A longer table may be split, but not before its first few rows.
        lines = headings.count("\n") + (rows if 0 < rows <= _MOST_UNBROKEN_LINES else 4)
        room = room_for(lines + (3 if rows else 0))  # for rules and a caption
        rest = found[0].removeprefix(headings)
        return f"```{{=latex}}\n{room}```\n\n" + headings.replace("**\n", f"**{NO_BREAK}\n") + rest

    return _TO_KEEP.sub(kept, markdown)
