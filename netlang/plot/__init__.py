"""Points, regions, boundary lines and curves. `sheet.py` holds what is where; `paint.py` paints."""

import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from netlang.plot.chart import Chart


class _Package(ModuleType):
    """`netlang.plot` names this package, so the package must take the call."""

    def __call__(self, **options: Any) -> "Chart":
        """Activations' curves, with no net: `netlang.plot(function="sigmoid,relu")`."""
        from netlang.options.plotting import PlotOptions
        from netlang.plot.plot import plot

        return plot(None, PlotOptions(**options))


sys.modules[__name__].__class__ = _Package
