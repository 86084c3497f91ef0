"""Labels of two lines, and labels that only look so."""

import pytest

import netlang
from netlang.figures import text
from netlang.ir import words as labels

NET = r"""net n {
  title = "Rain\nor shine"
  input a [label="cloud\ncover"]
  layer mid = h [activation=relu, bias=1]
  mid [label="hidden\nlayer"]
  output y [activation=step, bias=-1, label="rain\n$\nu_1$"]
  a -> h [weight=2, label="up\ndown"]
  h -> y [weight=1]
}"""


@pytest.mark.parametrize(
    "label",
    [r"C:\new", r"$\nabla$", r"$\nu$", r"\nu", r"a \neq b", r"..\notes", r"a\b\new", r"a\n"],
)
def test_maths_and_paths_are_one_line(label):
    assert labels.label_lines(label) == [label]


@pytest.mark.parametrize(
    ("label", "lines"),
    [
        (r"will it\nrain", ["will it", "rain"]),
        (r"input\nunits", ["input", "units"]),
        (r"$\nu$\n$\nabla$", [r"$\nu$", r"$\nabla$"]),
        (r"C:\new \n folder", [r"C:\new", "folder"]),
        (r"old\\new", [r"old\new"]),
        (r"$5\n$6", ["$5", "$6"]),
    ],
)
def test_lines(label, lines):
    assert labels.label_lines(label) == lines
    assert labels.label_lines(labels.typed(lines)) == lines


def test_lines_are_centred_one_above_the_other():
    made = text.label(r"a long line\nb", 10)
    first, second = made.runs
    assert second.y - first.y > 10
    assert first.x + first.width / 2 == second.x + second.width / 2 == 0
    assert (made.width, made.height > 20) == (first.width, True)


@pytest.mark.parametrize("ending", ["net", "yaml", "dot"])
def test_every_format_gives_the_labels_back(ending, tmp_path):
    net, path = netlang.loads(NET), tmp_path / f"n.{ending}"
    (net.draw() if ending == "dot" else net).save(path)
    assert netlang.load(path).draw().format("svg") == net.draw().format("svg")
    if ending == "dot":
        assert r'label="cloud\ncover"' in path.read_text()


def test_a_line_break_in_yaml(tmp_path):
    path = tmp_path / "n.yaml"
    netlang.loads(NET).save(path)
    assert r'"cloud\\ncover"' in path.read_text()
    path.write_text(
        path.read_text().replace(r"cloud\\n", r"cloud\n").replace(r"Rain\\n", r"Rain\n")
    )
    assert netlang.load(path).draw().format("svg") == netlang.loads(NET).draw().format("svg")


def test_tables_and_traces_use_one_line():
    net = netlang.loads(NET.replace("$\\nu_1$", "today"))
    assert str(net.table()).startswith("cloud cover")
    assert "rain today = step(" in str(net.trace([1]))
