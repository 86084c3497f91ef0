"""Plain Python: `forward(x1, x2)`, with a line for each neuron."""

from netlang.engine.code import Python
from netlang.engine.forward import Program
from netlang.ir.lowering import lowered
from netlang.maths.formula import Formula, Function
from netlang.maths.notation import Binding, Written
from netlang.write.code.script import Script, indented
from netlang.write.whole import tie_proof

MOST_TERMS = 12  # a longer sum is written as a dot product
LARGEST = 1e100  # Python's ints have no end, but they may meet an input that is a float


class _Plain(Python):
    """The sources of a wide layer are listed once, in a line that joins the `body`."""

    helpers = {  # noqa: RUF012
        **Python.helpers,
        "dot": "def dot(weights, values):\n    return sum(w * x for w, x in zip(weights, values))",
    }
    body: list[str]
    lists: dict[str, str]

    def operation(self, operator: str | Function, operands: tuple[Formula, ...]) -> Written:
        count = len(operands) // 2 - 1
        if operator != "dot" or count <= MOST_TERMS:
            return super().operation(operator, operands)
        weights, sources = (
            self.arguments(operands[:count]),
            self.arguments(operands[count + 1 : -1]),
        )
        if sources not in self.lists:
            self.lists[sources] = self.identifiers.fresh("values")
            self.body.append(f"{self.lists[sources]} = [{sources}]")
        product = f"{self.helper('dot')}([{weights}], {self.lists[sources]})"
        return Written(f"{self.write(operands[count])} + {product}", Binding.SUM)


def write(program: Program) -> str:
    network, whole = program.network, tie_proof(program.neurons, program.numbers, LARGEST)
    script = Script(program, whole, _Plain)
    notation = script.notation
    notation.body, notation.lists = [], {}
    for equation in script.in_few_lines(lowered(whole.neurons)):
        notation.body += notation.lines([equation])
    for name in filter(whole.factors.__contains__, network.outputs):
        notation.body.append(f"{notation.name(name)} /= {whole.factors[name]}")
    inputs, outputs = (
        ", ".join(map(notation.name, names)) for names in (network.input_names, network.outputs)
    )
    constants = [f"{notation.name(x)} = {notation.write(n)}" for x, n in program.numbers.items()]
    forward = [f"def forward({inputs}):", *indented([*notation.body, f"return {outputs}"])]
    return script.text(constants, forward)
