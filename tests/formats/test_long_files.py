"""Past its first batch a plain file is read by NumPy, which must change nothing."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import netlang
from netlang.document.long_tables import csv_lines
from netlang.formats.data import sources as cells
from netlang.formats.data import sources as file

NET = "net n { input a, b; output y [activation=step, bias=-0.3]; {a b} -> y [weight=1] }"
ODD_LINES = [
    "x,0.1,0.2",
    "é, 0.1 ,+.2",
    "x,0.1,0.20000000000000000001",
    "x,1e-400,0.3",
    "x,1/3,yes",
    "x,1_0,2",
    "x,inf,2",
    "x,nan,2",
    "x,,2",
    "x,0x10,2",
    "x,1",
    "x,1,2,3",
    "x,1,2,3\nx,1",
    "x,1,2,",
    "",
    ",,",
    "# a note,1,2",
    '"two\nlines",1,2',
    '"open,1,2',
    'x,"1,5",2',
]


@pytest.mark.parametrize("line", ODD_LINES)
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("skip", [False, True])
def test_it_reads_as_cell_by_cell(line, delimiter, skip, tmp_path, monkeypatch):
    plain = [f"pear,{i},-{i}.5" for i in range(179)]
    text = "\n".join(["name,a,b", *plain, line, *plain, line, *plain])
    (path := tmp_path / "rows.csv").write_text(text.replace(",", delimiter), "utf-8")

    def outcome():
        result = netlang.loads(NET).run_data(path, skip_incomplete=skip)
        try:
            return str(result), [note.message for note in result.notes()]
        except netlang.NetlangError as fault:
            return str(fault)

    monkeypatch.setattr(file, "CHUNK_CELLS", 60)
    quick = outcome()
    monkeypatch.setattr(cells.NumberColumns, "read_plain", lambda *_: None)
    assert quick == outcome()


def test_a_late_fault_has_its_line(tmp_path):
    (path := tmp_path / "rows.csv").write_text("a,b\n" + "1,2\n" * 100_000 + "1,two\n")
    with pytest.raises(netlang.NetlangError, match=r"rows\.csv:100002"):
        str(netlang.loads(NET).run_data(path))


decimals = st.builds(lambda n, k: n / 10**k, st.integers(-(10**16), 10**16), st.integers(0, 13))


@given(st.lists(decimals | st.floats(allow_nan=False), min_size=1, max_size=3))
def test_floats_are_spelt_as_python_spells_them(values):
    check_spelling(values)


def test_long_floats_and_those_next_to_round_ones():
    dice = np.random.default_rng(0)
    round_ones = np.concatenate([10.0 ** np.arange(-6, 18), 2.0 ** np.arange(-20, 60), [0]])
    neighbours = [np.nextafter(round_ones, end) for end in (-np.inf, np.inf)]
    halves = dice.integers(2**52, 2**53, 20_000) / 2.0 ** dice.integers(0, 30, 20_000)
    spread = 10 ** dice.uniform(-5, 16, 50_000)
    check_spelling(np.concatenate([round_ones, *neighbours, halves, -spread]).tolist())


def check_spelling(values):
    cells = csv_lines(np.array(values)[:, None]).decode().split()
    assert list(map(float, cells)) == values
    assert not any(cell.endswith(".0") or cell == "-0" for cell in cells)


def test_a_line_may_hold_infinity_and_end_in_a_word():
    rows = np.array([[1.0, -np.inf], [0.5, 2.0]])
    assert csv_lines(rows, [b"null %b", b"cat"]) == b"1,-inf,null %b\n0.5,2,cat\n"
