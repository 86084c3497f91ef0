"""Write a small neural network once; run, check and draw it from the same file."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from netlang.errors import Diagnostic, NetlangError, TieWarning

if TYPE_CHECKING:
    from netlang.api import Net, from_layers, load, load_all, loads, new, plot, solve

__version__ = "0.2.0"
__all__ = [
    "Diagnostic",
    "Net",
    "NetlangError",
    "TieWarning",
    "from_layers",
    "load",
    "load_all",
    "loads",
    "new",
    "plot",
    "solve",
]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line can tune Python's start-up before."""
    if name not in __all__:
        raise AttributeError(f"module 'netlang' has no attribute '{name}'")
    globals()[name] = getattr(import_module("netlang.api"), name)
    return globals()[name]


def load_ipython_extension(shell: Any) -> None:
    """For `%load_ext netlang`."""
    from netlang.notes.jupyter import register

    register(shell)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
