"""Turns Python's arguments into those of the native module."""

import datetime
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from . import _native
from .errors import InputError, SettingError


class ArrowStream(Protocol):
    """A table of pandas, Polars, PyArrow or any library with the Arrow C stream."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Path: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Path | ArrowStream
Progress: TypeAlias = Callable[[str, int, int], object]
"""Gets a stage's name, its finished units and its total. An exception cancels."""
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

MARKET = ("splits", "insiders", "factors", "investors", "companies")
"""The tables of a market, besides its trades, prices and announcements."""

_ROW_LABELS = re.compile(r"__index_level_\d+__")


def defaults(name: str) -> dict[str, Any]:
    """The default settings of a function or a part of one, such as "screen" or "read".

    Each key is a keyword argument. A nested dictionary needs only the keys that you
    change. An unknown name raises a `SettingError` that lists the known ones.
    """
    settings: dict[str, Any] = json.loads(_native.defaults(name))
    return settings


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, np.datetime64):
        return str(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset | range):
        return sorted(value)
    raise TypeError(f"a {type(value).__name__} is no setting")


def to_json(value: object) -> str:
    """Settings as JSON. A refusal names the setting at fault."""
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except (TypeError, ValueError) as cause:
        for name, own in value.items() if isinstance(value, dict) else ():
            try:
                to_json(own)
            except SettingError as inner:
                raise SettingError(f"{name}: {inner}") from None
        raise SettingError(str(cause)) from None


def take(options: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Removes those of `names` that are in `options`, and returns them."""
    return {name: options.pop(name) for name in names if name in options}


def floats(values: ArrayLike, name: str, *dimensions: int) -> Floats:
    """`values` as an array that Rust can borrow. A masked cell becomes NaN."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("they are complex")
        if np.ma.isMaskedArray(values):
            values = np.ma.asarray(values, np.float64).filled(np.nan)
        array: Floats = np.require(values, np.float64, ["C", "A", "E"])
    except (TypeError, ValueError) as cause:
        raise InputError(f"`{name}` must be real numbers: {cause}") from cause
    if array.ndim not in dimensions:
        need = " or ".join(map(str, dimensions))
        raise InputError(f"`{name}` must have {need} dimensions, got {array.ndim}")
    return array


def to_arrow(name: str, table: object) -> pa.Table:
    """`table`, which is called `name` in any refusal."""
    if not hasattr(table, "__arrow_c_stream__"):
        raise TypeError(
            f"`{name}` must be a path or a table with the Arrow C stream interface, "
            f"got a {type(table).__name__}"
        )
    try:
        whole = pa.RecordBatchReader.from_stream(table).read_all()
    except (pa.ArrowException, ValueError) as cause:
        raise InputError(
            f"{name}: cannot be read as an Arrow table: {cause}"
        ) from cause
    # pandas adds its unnamed row labels as a column, which a model would learn from.
    names = enumerate(whole.column_names)
    return whole.select([at for at, own in names if not _ROW_LABELS.fullmatch(own)])


@dataclass
class Call:
    """What every pipeline takes. `src/call.rs` reads the fields."""

    settings: str = "{}"
    out: Path | None = None
    format: str = "csv"
    progress: Progress | None = None
    path: Path | None = None
    tables: list[tuple[str, pa.Table]] = field(default_factory=list)
    read: str = "{}"


def market_call(
    options: dict[str, Any], others: Iterable[str] = MARKET, /, **sources: Source | None
) -> Call:
    """The call for a market. `options` has the `others` of its tables, and settings."""
    call = Call(**take(options, ["out", "format", "progress"]))
    sources |= take(options, others)
    read = take(options, defaults("read"))
    files = read["files"] = dict(read.get("files", {}))
    if not files and all(source is None for source in sources.values()):
        raise SettingError("`trades` must be a folder, a file or a table")
    for name, source in sources.items():
        if source is None:
            continue
        if name in files:
            raise SettingError(f"`{name}` is given twice, also in `files`")
        if not isinstance(source, str | os.PathLike):
            call.tables.append((name, to_arrow(name, source)))
        elif name == "trades" and _is_market(source):
            call.path = source
        else:
            files[name] = source
    call.read, call.settings = to_json(read), to_json(options)
    return call


def _is_market(path: Path) -> bool:
    # Spark and others write one table as a folder of parts, named like a file.
    is_table = os.path.normpath(path).lower().endswith(".parquet")
    return os.path.isdir(path) and not is_table


def cases_call(table: Source, options: dict[str, Any]) -> Call:
    """The call for a table of cases, with the settings in `options`."""
    call = Call(**take(options, ["out", "format", "progress"]))
    if isinstance(table, str | os.PathLike):
        call.path = table
    else:
        call.tables.append(("table", to_arrow("table", table)))
    call.read = to_json(take(options, ["filters", "date_order", "decimal", "encoding"]))
    call.settings = to_json(options)
    return call
