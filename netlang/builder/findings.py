"""The errors and warnings of one build, gathered so that all are reported in one run."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from netlang.errors import Diagnostic, NetlangError, Span

MOST_ERRORS = 50


class Findings:
    def __init__(self) -> None:
        self.errors: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []

    def add(self, diagnostic: Diagnostic) -> None:
        if diagnostic not in self.errors:
            self.errors.append(diagnostic)
        if len(self.errors) >= MOST_ERRORS:
            enough = Diagnostic(f"stopped after {MOST_ERRORS} errors", severity="note")
            raise TooManyErrors(*_in_order(self.errors), enough)

    def error(self, message: str, span: Span | None, hint: str | None = None) -> None:
        self.add(Diagnostic(message, span, hint))

    def twice(self, what: str, span: Span | None, first: Span | None) -> None:
        also = (("it is first given here", first),) if first != span else ()
        self.add(Diagnostic(f"{what} is given twice", span, "keep one of the two", also))

    def each_once(self, what: str, names: Iterable[tuple[str, Span | None]]) -> None:
        """Report the names that come again. Each takes the place of the {} in `what`."""
        first: dict[str, Span | None] = {}
        for name, span in names:
            if name in first:
                self.twice(what.format(name), span, first[name])
            first.setdefault(name, span)

    def warn(self, message: str, span: Span | None, hint: str | None = None) -> None:
        self.warnings.append(Diagnostic(message, span, hint, severity="warning"))

    @contextmanager
    def carrying_on(self) -> Iterator[None]:
        """Note the error that a block raises, and go on with what follows the block."""
        try:
            yield
        except TooManyErrors:
            raise
        except NetlangError as fault:
            for diagnostic in fault.diagnostics:
                self.add(diagnostic)

    def raise_errors(self) -> None:
        if self.errors:
            raise NetlangError(*_in_order(self.errors))


class TooManyErrors(NetlangError):
    """Ends a build whose further errors would help nobody."""


def _in_order(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return sorted(diagnostics, key=lambda found: found.span.start if found.span else 0)
