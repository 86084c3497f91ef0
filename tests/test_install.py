"""The wheel holds all that netlang needs to run away from its source."""

import os
import subprocess
import sys
import zipfile

import pytest
from conftest import ROOT, SPECS

pytestmark = pytest.mark.slow


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    sources = (p for p in (ROOT / "netlang").rglob("*.*") if "__pycache__" not in p.parts)
    assert [p for p in sources if not (tmp_path / "site" / p.relative_to(ROOT)).exists()] == []

    script = "import netlang.__main__ as m; print(m.__file__, flush=True); m.main()"
    result = subprocess.run(
        [sys.executable, "-c", script, "run", SPECS / "xor.net", "--input", "0,1"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert result.stdout.splitlines() == [str(tmp_path / "site/netlang/__main__.py"), "y = 1.0000"]
    assert (tmp_path / "site/netlang/specs/xor.net").exists()  # for the playground
