"""`built`: the Markdown that `notes` makes of a text."""

import pytest

from netlang.notes.markdown import build


@pytest.fixture
def built(saved, tmp_path):
    def make(text, **options):
        build(saved(text, "in.md"), tmp_path / "out.md", **options)
        return (tmp_path / "out.md").read_text("utf-8")

    return make
