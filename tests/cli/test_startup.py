"""A short command's time is mostly imports, so each loads only what it uses."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LISTING = """
import atexit, sys
from netlang.__main__ import main
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
main()
"""
UNUSED_BY_BOTH = """
    numpy matplotlib netlang.claims netlang.learn netlang.notes netlang.page netlang.figures.plots
    netlang.formats.code netlang.engine.reverse netlang.explain.working
"""


@pytest.mark.parametrize(
    "command, used, unused",
    [
        (
            "run specs/xor.net --input 0,1",
            "netlang.explain.rows",
            "netlang.figures netlang.language.writer netlang.document.stacking",
        ),
        ("draw specs/xor.net --format svg", "netlang.figures.svg", "netlang.explain.equations"),
    ],
)
def test_a_command_loads_only_what_it_uses(command, used, unused):
    arguments = [sys.executable, "-c", LISTING, *command.split()]
    result = subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True, check=True)
    loaded = set(result.stderr.split())
    assert used in loaded
    assert all(map(find_spec, [*UNUSED_BY_BOTH.split(), *unused.split()]))
    assert loaded & {*UNUSED_BY_BOTH.split(), *unused.split()} == set()
