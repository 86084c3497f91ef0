"""A step that is taken again and again is worked out once, which must change nothing."""

import pytest

import netlang

TOGGLE = """net toggle {
  input x; output q [activation=step, bias=0]
  x -> q [weight=1]; q -> q [weight=-1, delay=1]
}"""


@pytest.mark.parametrize(("x", "weight"), [("1", "1"), ("0.5", "2")])
def test_each_repeated_tie_is_counted(x, weight, tmp_path):
    (path := tmp_path / "rows.csv").write_text("x\n" + f"{x}\n" * 600)
    result = netlang.loads(TOGGLE, set=f"q.x={weight}").run_data(path)
    assert str(result).split()[1:] == [f"{x},1", f"{x},0"] * 300
    assert "on 300 rows" in result.notes()[0].message
