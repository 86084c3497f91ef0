"""How large an input may be. Each limit is counted before anything is expanded."""

from dataclasses import dataclass

from netlang.errors import NetlangError, Span, error


@dataclass
class Limit:
    name: str
    most: int
    unit: str
    hint: str

    def check(self, count: int, span: Span | None = None) -> None:
        if count > self.most:
            raise self.error(span)

    def lower(self, most: int, unit: str) -> None:
        """For the rest of this process, as when it reads only students' answers."""
        if most < self.most:
            self.most, self.unit = most, unit

    def error(self, span: Span | None = None) -> NetlangError:
        message = f"this is past the limit on {self.name}: {self.most:,} {self.unit}"
        return error(message, span, self.hint)


_SMALL = "netlang is made for small nets; use fewer or narrower layers"

TEXT = Limit("file size", 64 * 2**20, "bytes (64 MB)", _SMALL)
NEURONS = Limit("neurons", 100_000, "in a net", _SMALL)
INPUTS = Limit("inputs", 100_000, "in a net", _SMALL)
WEIGHTS = Limit("weights", 10_000_000, "in a net", _SMALL)
MENTIONS = Limit("names", 10_000_000, "once every range and layer is spelt out", _SMALL)
PARAMS = Limit("params", 100_000, "in the ranges of a net", _SMALL)
AXES = Limit("axes", 8, "in an array", "join some of them with reshape")
_SMALLER = "use smaller images, or fewer channels"
ENTRIES = Limit("arrays", 2**28, "entries in one, or in all the windows over one", _SMALLER)
HELD = Limit("arrays", 2**26, "entries held at once", f"{_SMALLER}; describe and draw hold none")
PRODUCTS = Limit("arrays", 10**10, "operations on their entries for one row", _SMALLER)
DELAY = Limit("delays", 100_000, "steps", "use a shorter delay")
NESTING = Limit("nesting", 100, "levels", "write it flatter, with fewer brackets")
_SIMPLER = "give the repeated piece a node of its own"
CALL = Limit("calls of functions", 10_000, "numbers, names and signs, once written out", _SIMPLER)
FORMULAS = Limit("formulas", 1_000_000, "numbers, names and signs in a net", _SIMPLER)
PIECES = Limit(
    "pieces",
    50_000,
    "in all the neurons of a net",
    "describe fewer or narrower layers, or plot the net",
)
EXPONENT = Limit("exponents", 400, "either way, as in 1e400 and 1e-400", "use a plainer number")
DIGITS = Limit("digits", 4_000, "in a number", "round the number")
ROWS = Limit(
    "tables",
    2**24,
    "rows (24 binary inputs)",
    "run single rows, or expect them as in 'expect 0, 1 -> 1'",
)

_DRAW_LESS = "show at most 6 or so neurons of each column, or draw a smaller part"
DRAWN_NODES = Limit("figures", 2_000, "nodes in view", _DRAW_LESS)
DRAWN_EDGES = Limit("figures", 20_000, "edges in view, counted in each gap they cross", _DRAW_LESS)
POINTS = Limit("plots", 2**18, "points", "plot fewer rows, or a net with fewer inputs")
PARTS = Limit("parts", 1_000_000, "neurons in all the calls of a file", _SMALL)
DRAWING = Limit("DOT drawings", 1_000_000, "edges", "write it as a .net file, with matrices")
MODEL = Limit("ONNX files", 128 * 2**20, "bytes (128 MB)", _SMALL)
_FEWER = "use fewer inputs, or train the net instead"
SOLVED_ROWS = Limit(
    "solving and training", 2**20, "rows of a table (20 binary inputs)", "use fewer inputs"
)
HIDDEN_ROWS = Limit("solving with a hidden layer", 2**10, "rows", _FEWER)
HIDDEN_SEARCH = Limit("solving with a hidden layer", 2**26, "rows × neurons × unknowns", _FEWER)
GRID = Limit("grids", 2**32, "rows × settings of all unknowns but one", "use a coarser grid")
DATA = Limit("data", 2**25, "numbers held at once", "use fewer rows, or a smaller batch")
TRACED_STEPS = Limit("traces", 2**10, "steps of a data file", "trace its first rows alone")
SHOWN_ROWS = Limit("tables in notes", 2**10, "rows", "show a trace of one row instead")
