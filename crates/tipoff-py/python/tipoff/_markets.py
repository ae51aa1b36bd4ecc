"""The pipelines that read a market."""

import datetime
import json
from collections.abc import Iterable, Mapping
from typing import Any

from . import _native
from ._call import MARKET, Path, Source, market_call, to_json
from .errors import SettingError
from .results import Breaches, Events, Inspection, Result, Rings, Screen, Validation


def screen(
    trades: Source | None = None,
    *,
    prices: Source | None = None,
    announcements: Source | None = None,
    since: Path | None = None,
    rivals: Iterable[str] = (),
    **options: Any,
) -> Screen:
    """Finds who keeps trading the right way before news. A flag is a lead, not proof.

    Args:
        trades: A market's folder, a file of trades, or a pandas, Polars or PyArrow
            table of them. Columns are matched by name, as in files.
        prices: A file or a table, in place of the folder's.
        announcements: Likewise.
        since: The `out` of an earlier run, against which leads are marked as new.
        rivals: Methods whose candidates are compared with Mapper's.
        **options: Any of these.

            - The tables `splits`, `insiders`, `factors`, `investors` and `companies`.
            - How to read: the keys of `defaults("read")`, as in `date_order="dmy"` or
              `columns=["investor=Owner"]`.
            - The keys of `defaults("screen")`, as in `evidence={"max_q": 0.05}`.
            - `out`, a folder that also gets the command's files, and their `format`,
              "csv" or "parquet". Without it nothing is written.
            - `progress`, called with a stage's name, its finished units and its total.

    Raises:
        SettingError: For an unknown or unusable setting.
        InputError: If the tables are damaged or ambiguous.
        FileError: If a file cannot be read, or `out` would replace one of yours.
    """
    call = market_call(
        options, trades=trades, prices=prices, announcements=announcements
    )
    names = [rivals] if isinstance(rivals, str) else list(rivals)
    return Screen(*_native.screen(call, since, names))


def case(
    trades: Source | None = None,
    *,
    investor: str | int,
    prices: Source | None = None,
    announcements: Source | None = None,
    close_ups: int = 8,
    **options: Any,
) -> Result:
    """Anybody's whole record, by id or name. Having a case is no accusation.

    It screens the market, with the options of `screen`. For several people, screen
    once and use the result's `case`. `close_ups` bets are drawn close up.
    """
    call = market_call(
        options, trades=trades, prices=prices, announcements=announcements
    )
    return Result(_native.case(call, str(investor), close_ups))


def rings(
    trades: Source | None = None,
    *,
    prices: Source | None = None,
    announcements: Source | None = None,
    **options: Any,
) -> Rings:
    """Finds people who trade together, and tests each group's joint bets.

    The options are those of `screen`. `link_level` is the chance allowed that any two
    independent investors are linked.
    """
    call = market_call(
        options, trades=trades, prices=prices, announcements=announcements
    )
    return Rings(*_native.rings(call))


def event(
    trades: Source | None = None,
    *,
    prices: Source | None = None,
    announcements: Source | None = None,
    company: str | int | None = None,
    date: datetime.date | str | None = None,
    study: Mapping[str, Any] | None = None,
    cases: bool = True,
    **options: Any,
) -> Events:
    """Reviews the trading before one event, or ranks events. It flags nobody.

    `company` and `date` narrow the events. `study` has keys of `defaults("study")`.
    `cases=False` leaves the traders' cases out of the report, which saves screening
    the market. Prices are enough without trades. The options are as for `screen`, with
    the keys of `defaults("event")`.
    """
    call = market_call(
        options, trades=trades, prices=prices, announcements=announcements
    )
    name = None if company is None else str(company)
    return Events(_native.event(call, to_json(study or {}), name, to_json(date), cases))


def rules(
    trades: Source | None = None,
    *,
    prices: Source | None = None,
    announcements: Source | None = None,
    **options: Any,
) -> Breaches:
    """Lists apparent breaches of rules that need no statistics.

    The options are as for `screen`, with the table `restricted` and the keys of
    `defaults("rules")`, as in `jurisdiction="eu"`.
    """
    call = market_call(
        options,
        [*MARKET, "restricted"],
        trades=trades,
        prices=prices,
        announcements=announcements,
    )
    return Breaches(_native.rules(call))


def validate(
    trades: Source | None = None,
    *,
    prices: Source | None = None,
    announcements: Source | None = None,
    seed: int = 0,
    **options: Any,
) -> Validation:
    """Compares the shape of suspects' trading before news with that at other times.

    The options are as for `screen`, with the keys of `defaults("validate")`. `seed`
    seeds both the screen and the permutations.
    """
    for part in ["screen", "permutation"]:
        options[part] = {"seed": seed, **options.get(part, {})}
    call = market_call(
        options, trades=trades, prices=prices, announcements=announcements
    )
    return Validation(_native.validate(call))


def inspect(
    trades: Source | None = None,
    *,
    prices: Source | None = None,
    announcements: Source | None = None,
    **options: Any,
) -> Inspection:
    """Reads a market as `screen` would, and lists all its problems at once.

    Print the result to see each table's columns, a few rows, and what joins.
    """
    call = market_call(
        options, trades=trades, prices=prices, announcements=announcements
    )
    if unknown := json.loads(call.settings):
        raise SettingError(f"`{min(unknown)}` is no option for reading")
    return Inspection(*_native.inspect(call))
