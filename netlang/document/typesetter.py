"""What LaTeX and Typst have in common: mathematics stands between dollar signs."""

from netlang.document import markup
from netlang.document.notation import Name
from netlang.document.printer import Printer
from netlang.maths.formula import Formula


class Typesetter(Printer):
    def maths(self, formula: Formula) -> str:
        if isinstance(formula, Name) and not markup.subscripted(formula.text):
            return self.words(formula.text)
        return f"${self.notation.write(formula)}$"
