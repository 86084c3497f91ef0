"""Unicode's signs as plain LaTeX spells them, and the letters that pdflatex takes as they are."""

import unicodedata

GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot"}
MATHS_ACCENTS = ACCENTS | {
    "\u0300": "grave", "\u0301": "acute", "\u0305": "bar", "\u0306": "breve", "\u0308": "ddot",
    "\u030a": "mathring", "\u030c": "check", "\u20d7": "vec",
}  # fmt: skip
TEXT_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030c": "v", "\u0323": "d",
}  # fmt: skip

_COMMANDS = """
    ±pm ∓mp ·cdot ⋅cdot ∙bullet ×times ÷div ∗ast ⋆star ∘circ ⊕oplus ⊖ominus ⊗otimes ⊘oslash ⊙odot
    ≈approx ≤le ≥ge ⩽le ⩾ge ≠ne ≡equiv ∼sim ≃simeq ≅cong ∝propto ≪ll ≫gg ≺prec ≻succ ∣mid
    ∥parallel ⊥perp ⊤top ⊢vdash ⊨models ∈in ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq ∪cup
    ∩cap ∖setminus ∅emptyset ∧wedge ∨vee ¬neg ∀forall ∃exists →to ←leftarrow ↔leftrightarrow
    ↑uparrow ↓downarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ↦mapsto ⟶longrightarrow ∑Sigma ∏Pi
    ∫int ∮oint ∂partial ∇nabla ∆Delta √surd ∞infty ∠angle ℓell ℏhbar ℵaleph ℜRe ℑIm ⋮vdots ⋯cdots
    ⋱ddots …ldots ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖Vert
    ϕphi ϵepsilon ϑvartheta ϖvarpi ϱvarrho ςvarsigma ϰkappa µmu \u2126Omega
"""
MATHS = {entry[0]: f"\\{entry[1:]}" for entry in _COMMANDS.split()}
MATHS |= {"−": "-", "′": "{}'", "″": "{}''", "‴": "{}'''", "≔": ":=", "ŷ": r"\hat{y}", "ο": "o"}
MATHS |= {
    c: f"\\mathrm{{{like}}}" for c, like in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)
}
MATHS |= {c: f"\\mathcal{{{unicodedata.normalize('NFKC', c)}}}" for c in "ℬℰℱℋℐℒℳℛ𝒟𝒩𝒪"}
# Without amsfonts there are no double strokes, and bold is their older spelling.
MATHS |= {c: f"\\mathbf{{{unicodedata.normalize('NFKC', c)}}}" for c in "ℂℕℙℚℝℤ𝔼𝟙"}
for _letter in GREEK:
    _name = unicodedata.name(_letter).split()[-1].replace("LAMDA", "LAMBDA")
    MATHS[_letter] = "\\" + (_name.title() if _letter.isupper() else _name.lower())


def _scripts(kind: str) -> str:
    codes = *range(0xB2, 0xBA), *range(0x2B0, 0x2E4), *range(0x1D2C, 0x1DC0), *range(0x2070, 0x209D)
    letters = map(chr, (*codes, 0x2C7C, 0x2C7D))
    return "".join(c for c in letters if unicodedata.decomposition(c).startswith(kind))


SUBSCRIPTS, SUPERSCRIPTS = _scripts("<sub>"), _scripts("<super>")

# In a document that loads no package. The rest of Latin needs \usepackage[T1]{fontenc}.
_NEEDS_T1 = "«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ"
_LATIN = {chr(code) for code in range(0x180)} - set(_NEEDS_T1)
IN_PDFLATEX = frozenset(_LATIN | set("ƒȘșȚțˆˇ˘˙˜˝ẞ‐‑‒–—―‘’“”†‡•‰※⁄€₤₦₩₫₱℃№™◦◯♪ﬀﬁﬂﬃﬄ"))
