"""The pipelines that learn from past cases."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

from . import _native
from ._call import Path, Source, cases_call, defaults, market_call, take, to_json
from .errors import SettingError
from .results import Explanation, Features, Predictions, Result, _Table

_FEATURE_TABLES = (
    *("announcements", "prices", "splits", "insiders", "factors", "investors"),
    *("companies", "events", "statements", "ratios", "holders", "governance"),
    *("news", "lexicon", "defendants"),
)


class Model:
    """A trained model, with how it reads its columns. It can be pickled."""

    def __init__(self, json: str) -> None:
        """The model in the text of a `model.json`."""
        self._native = _native.Model(json)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Reads a `model.json`, or a .json or .ubj file of XGBoost's."""
        model = cls.__new__(cls)
        model._native = _native.Model.read(path)
        return model

    @property
    def columns(self) -> list[str]:
        """The columns that it needs."""
        return self._native.columns()

    def to_json(self) -> str:
        """The text of a `model.json`, which the command reads too."""
        return self._native.to_json()

    def to_xgboost_json(self) -> str:
        """A boosted model in XGBoost's JSON format."""
        return self._native.to_xgboost_json()

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.to_json(),)


class Training(Result):
    """The result of `tipoff.train`. Every score is from rows that were held out."""

    metrics = _Table()
    scores = _Table()
    tasks = _Table()
    importance = _Table()
    front = _Table()
    studies = _Table()
    screening = _Table()
    window_importance = _Table()

    @cached_property
    def model(self) -> Model:
        """The model with the highest AUC, fitted to all rows."""
        return Model(self._files["model.json"].decode())


def features(
    trades: Source | None = None,
    *,
    pseudonym_key: bytes | None = None,
    clear: Sequence[str] = (),
    **options: Any,
) -> Features:
    """Makes a training table: a row of indicators for each trade, or for each event.

    The options are as for `screen`, with the keys of `defaults("features")` and the
    further tables `events`, `statements`, `ratios`, `holders`, `governance`, `news`,
    `lexicon` and `defendants`. With `pseudonym_key`, a secret of at least 16 bytes,
    people's ids are replaced, and only the `clear` columns of your own stay as they are.
    """
    if clear and pseudonym_key is None:
        raise SettingError("`clear` needs a `pseudonym_key`")
    call = market_call(options, _FEATURE_TABLES, trades=trades)
    return Features(_native.features(call, pseudonym_key, clear))


def train(
    table: Source,
    *,
    label: str,
    settings: Mapping[str, object] | None = None,
    shuffle_labels: bool = False,
    **options: Any,
) -> Training:
    """Scores models of past cases by cross-validation, and fits the best.

    Args:
        table: A file or a table with one case a row.
        label: The column to predict.
        settings: Changes to the model, as in `{"max_depth": 3}`.
        shuffle_labels: Runs a placebo, which should give an AUC near 0.5.
        **options: The keys of `defaults("roles")`, such as `group` and `drop`; those of
            `defaults("train")`, such as `models=["boost", "forest"]`; `filters`,
            `date_order` and `decimal`; and `out`, `format` and `progress`.
    """
    roles = to_json({"label": label, **take(options, defaults("roles"))})
    options["settings"] = [
        (name, value if isinstance(value, str) else to_json(value))
        for name, value in (settings or {}).items()
    ]
    return Training(_native.train(cases_call(table, options), roles, shuffle_labels))


def _loaded(model: Model | Path) -> _native.Model:
    return (model if isinstance(model, Model) else Model.read(model))._native


def predict(model: Model | Path, table: Source, **options: Any) -> Predictions:
    """The rows of `table`, each with the `model`'s probability or prediction.

    The options are `filters`, `date_order`, `decimal`, `out`, `format` and `progress`.
    """
    call = cases_call(table, options)
    if options:
        raise SettingError(f"unknown settings: {', '.join(options)}")
    return Predictions(_native.predict(call, _loaded(model)))


def explain(model: Model | Path, table: Source, **options: Any) -> Explanation:
    """SHAP values for the rows of `table` and, with a `label`, the features' effects.

    The options are those of `predict` and the keys of `defaults("explain")`.
    """
    return Explanation(_native.explain(cases_call(table, options), _loaded(model)))
