import pytest

from netlang.engine.forward import Program


@pytest.fixture(autouse=True, scope="module")
def tables_by_columns():
    """These tests hold the quick paths to the exact pass, which a small table would simply use."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Program, "has_small_table", lambda self: False)
        yield
