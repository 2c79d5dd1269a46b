"""Low-rank models of multi-way data: CP (PARAFAC), Tucker and NMF.

Each function is the command of the same name, run in this process. Its keywords are the
command's flags with underscores. Modes count from 0, or go by name.

>>> import polyad
>>> model = polyad.cp("example:fluorescence", rank=3, nonneg=True)
>>> weights, factors = model
>>> len(factors)
3
"""

from typing import TYPE_CHECKING

from . import _commands
from ._commands import *  # noqa: F403
from ._errors import InternalError, PolyadWarning
from ._recommender import Recommender, Suggestion
from ._result import Model, Result, load
from ._types import Axis, Entries

__all__ = ["Axis", "Entries", "InternalError", "Model", "PolyadWarning", "Recommender", "Result", "Suggestion", "load"]
__all__ += _commands.__all__

if TYPE_CHECKING:
    __version__: str
else:

    def __getattr__(name: str) -> str:
        """Look the version up only when asked, since that takes longer than the import."""
        from importlib import metadata

        if name != "__version__":
            raise AttributeError(f"module 'polyad' has no attribute {name!r}")
        try:
            return metadata.version("polyad")
        except metadata.PackageNotFoundError:
            return "unknown"
