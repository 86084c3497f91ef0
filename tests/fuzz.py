"""`python tests/fuzz.py net|yaml|dot|csv CORPUS -max_total_time=600`, with atheris installed.

Every input must give a net or a diagnostic, and a net must survive being written and read back.
"""

import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["netlang"]):
    import netlang
    import netlang.explain.predictions
    import netlang.formats.data.dataset
    import netlang.formats.dot.drawing
    import netlang.language.yaml

SPECS = Path(__file__).parent.parent / "specs"
SKETCH, AND = netlang.new("2-2"), netlang.load(SPECS / "and.net")
TABLES = [
    "x1,x2,y\n0,1,a\n1/3,-1e2,b\n",
    "title\n\n0,5;1;0\n1;2,5;1\n",
    '"x2"\tx1\n# c\n1\t0\n',
    "1 2 3 4",
]


def source(data, format):
    text = data.decode(errors="replace")
    if re.search(r"\.\.\W*\w*[0-9]{4}", text):  # sound, but slow enough to starve the search
        return
    try:
        net = netlang.loads(text, format=format, root=SPECS)
    except netlang.NetlangError as fault:
        assert str(fault)
        return
    assert netlang.loads(net.convert()) == net == netlang.loads(net.convert("yaml"))
    with suppress(netlang.NetlangError):
        if len(net.network.index) < 12:
            net.draw().format("svg")
            str(net.trace([1] * len(net.inputs))), str(net.check())
            net.run([0] * len(net.inputs)), net.run([-2] * len(net.inputs))


def table(data, _):
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        file.write(data)
        file.flush()
        with suppress(netlang.NetlangError):
            AND.run_data(file.name).format()
        with suppress(netlang.NetlangError):
            netlang.formats.data.dataset.dataset(SKETCH.network, file.name, None, None).examples()


def seeds(kind):
    if kind == "csv":
        return TABLES
    if kind == "dot":
        from test_dot import READINGS, REFUSALS, SYNTAX

        return [*SYNTAX, *(f"digraph {{ {body} }}" for body in (*READINGS, *REFUSALS))]
    paths = [*SPECS.glob("*.net"), *(SPECS.parent / "tests/errors").glob(f"*.{kind}")]
    is_own = lambda path: path.suffix == f".{kind}"  # noqa: E731
    return [p.read_text() if is_own(p) else netlang.load(p).convert(kind) for p in paths]


if __name__ == "__main__":
    kind, corpus = sys.argv[1], Path(sys.argv[2])
    corpus.mkdir(parents=True, exist_ok=True)
    for i, seed in enumerate(seeds(kind)):
        (corpus / f"seed{i}").write_text(seed)
    target = table if kind == "csv" else source
    atheris.Setup([sys.argv[0], *sys.argv[2:]], lambda data: target(data, kind))
    atheris.Fuzz()
