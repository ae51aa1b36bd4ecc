"""Finds people who trade on leaked information, and says how sure it is.

    result = tipoff.screen(trades, prices=prices, announcements=announcements)
    result.leads.to_pandas()

A flag is a lead, not proof. Each command of `tipoff` is a function here. The libraries
are `tipoff.mapper`, `tipoff.persistence`, `tipoff.cascades` and, with scikit-learn
installed, `tipoff.estimators`.
"""

from importlib.metadata import version

from . import cascades, mapper, persistence
from ._call import defaults
from ._folders import edgar, fetch, plant, simulate
from ._learning import Model, Training, explain, features, predict, train
from ._markets import case, event, inspect, rings, rules, screen, validate
from .cascades import montecarlo
from .errors import (
    DownloadError,
    FileError,
    InputError,
    NoSuchInvestorError,
    SettingError,
    TipoffError,
    UnidentifiedError,
)
from .results import Result

__version__ = version("tipoff")

__all__ = [
    "DownloadError",
    "FileError",
    "InputError",
    "Model",
    "NoSuchInvestorError",
    "Result",
    "SettingError",
    "TipoffError",
    "Training",
    "UnidentifiedError",
    "cascades",
    "case",
    "defaults",
    "edgar",
    "event",
    "explain",
    "features",
    "fetch",
    "inspect",
    "mapper",
    "montecarlo",
    "persistence",
    "plant",
    "predict",
    "rings",
    "rules",
    "screen",
    "simulate",
    "train",
    "validate",
]
