"""What gives an answer away: all that a question may not show, draw or cite."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

from netlang.ir.network import Network
from netlang.notes.header import Header
from netlang.options import DrawOptions

Quantity = Literal["input", "number", "bias", "output", "hidden", "sum", "gradient"]
NUMBERS: tuple[Quantity, ...] = "number", "bias"
FORWARD: frozenset[Quantity] = frozenset(["input", *NUMBERS, "output", "hidden", "sum"])
EVERYTHING = frozenset[Quantity]([*FORWARD, "gradient"])
NAMELESS = "question"  # the name of every question's net


class Disclosure(NamedTuple):
    shows: tuple[Quantity, ...] = ()  # so in a question, the words may cite these too
    # In a solution:
    works_row: bool = False  # it works out the row of `input`, which is then the reader's task
    has_values: bool = False  # it holds that row's values among other things
    needs_numbers: bool = False  # it starts from the net's numbers, so the reader must too
    meets_claims: bool = False  # it is the answer to the net's expectations


# Any other view is taken to show nothing, so a question cannot cite its numbers.
DISCLOSURES = {
    "source": Disclosure(NUMBERS),
    "describe": Disclosure(NUMBERS),
    "diagram": Disclosure(has_values=True),  # what it shows depends on its options
    "live": Disclosure(tuple(FORWARD)),
    "table": Disclosure(("output",), has_values=True, needs_numbers=True),
    "run": Disclosure(("output",), works_row=True, needs_numbers=True),
    "trace": Disclosure(tuple(FORWARD), works_row=True, needs_numbers=True),
    "grad": Disclosure(("gradient",), works_row=True, needs_numbers=True),
    "solve": Disclosure(NUMBERS, meets_claims=True),
    "train": Disclosure(NUMBERS, needs_numbers=True, meets_claims=True),
}


class Secrets:
    """Those of one block."""

    def __init__(self, header: Header) -> None:
        self._header, self._given = header, header.given
        self._solution = [
            DISCLOSURES.get(view, Disclosure(works_row=True)) for view in header.solution
        ]
        self._weights = header.given.get("show_weights", "value")
        self._hides_biases = header.given.get("show_bias") == "none"
        if "live" in header.show:
            self._refuse_live()

    @property
    def _asks_for_values(self) -> bool:
        """Whether the reader is to work out the row of `input`, so the question must not."""
        if any(view.works_row for view in self._solution):
            return True
        if self._weights == "none":  # the values are the clue to the weights
            return False
        return any(view.has_values for view in self._solution) or "answer" in self._given

    def citable(self) -> frozenset[Quantity]:
        """What a question shows or is given, so that its words give nothing away."""
        if not self._header.has_solution:
            return EVERYTHING
        given, found = self._given, set[Quantity](["input"])
        for view in self._header.show:
            found.update(DISCLOSURES.get(view, Disclosure()).shows)
        if given.get("symbolic"):
            found.discard("gradient")
        if "diagram" in self._header.show:
            if self._weights == "value" and given.get("style") != "blocks":
                found.update(self._numbers())
            if not self._asks_for_values and "upto" not in given:
                found |= {"output", "hidden"}
        if any(view.needs_numbers for view in self._solution) and self._weights != "none":
            found.update(self._numbers())
        return frozenset(found)

    def _numbers(self) -> tuple[Quantity, ...]:
        return ("number",) if self._hides_biases else NUMBERS

    def in_question(self, view: str, options: dict[str, Any], network: Network) -> dict[str, Any]:
        """A figure names the gradients, and has neither their values nor any working."""
        options = dict(options)
        if view == "diagram":
            options |= {"reveal": False, "rate": None, "symbolic": options.get("grad", False)}
            if self._asks_for_values and ("input" in options or _gives_its_input(network, options)):
                options.setdefault("upto", "input")
        if view == "live" and network.given_row is not None and not self._header.solution:
            why, hint = "is worked out by the live page", "show a diagram in its place"
            self._header.refuse(["answer"], why, hint)
        if view == "plot" and self._asks_for_values:
            options.pop("input", None)  # a marked point shows its region
        return options

    def in_solution(self, view: str, options: dict[str, Any]) -> dict[str, Any]:
        """A second diagram shows what the question's kept back."""
        if view == "diagram" and self._header.has_solution and "diagram" in self._header.show:
            biases = {"show_bias": None} if self._hides_biases else {}
            return options | {"show_weights": None, "upto": None} | biases
        return options

    def as_text(self, network: Network) -> Network:
        """For a view that holds the net's text, in which an expectation may be the solution."""
        if network.is_sketch or any(view.meets_claims for view in self._solution):
            return nameless(network)  # whose expectations are the task
        return replace(nameless(network), expectations=())

    def _refuse_live(self) -> None:
        """A live page holds the whole net, and works out any row."""
        header, hint = self._header, "show a diagram, and list live under 'solution'"
        why = "keeps back what a live page shows"
        if self._weights != "value":
            header.refuse(["show_weights"], why, hint)
        if self._hides_biases:
            header.refuse(["show_bias"], why, hint)
        header.refuse(["upto", "symbolic"], why, hint)
        if header.solution and header.solution[0] != "solve":  # the rest is then of another net
            header.refuse(["solution"], "would be given away by the live page", hint)
        if "answer" in self._given and not header.solution:
            header.refuse(["input"], "asks for a row that the live page works out", hint)


def _gives_its_input(network: Network, options: dict[str, Any]) -> bool:
    """And the figure would show what follows from it."""
    if network.given_row is None:
        return False
    from netlang.figures.arrays.figure import style_for

    return style_for(network, DrawOptions.among(options)) == "grids"


def nameless(network: Network) -> Network:
    """A net's name, which files and their metadata would carry, may be the answer."""
    return replace(network, name=NAMELESS)
