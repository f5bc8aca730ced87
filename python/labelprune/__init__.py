"""Label huge collections from huge label sets, and emit only labels worth showing.

`Tagger` is a scikit-learn estimator. `tag`, `audit`, `propagate`, `prune` and `evaluate` are the commands of
those names, on paths or tables. `labelprune.spark` runs on a cluster.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from labelprune.jobs import Audited, Model, Tagged, audit, evaluate, propagate, prune, tag
    from labelprune.tagger import Tagger

__all__ = ["Audited", "Model", "Tagged", "Tagger", "audit", "evaluate", "propagate", "prune", "tag"]


def __getattr__(name: str) -> Any:
    # Importing scikit-learn takes longer than most runs of the command.
    if name not in __all__:
        raise AttributeError(f"module 'labelprune' has no attribute {name!r}")
    return getattr(import_module("labelprune.tagger" if name == "Tagger" else "labelprune.jobs"), name)


def __dir__() -> list[str]:
    return __all__
