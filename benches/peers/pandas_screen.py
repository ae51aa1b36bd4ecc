"""The screen as a researcher would write it with pandas, KeplerMapper and scikit-learn.

It reads a folder from `tipoff simulate`, and writes each pair's lenses, whether
Algorithm 1 selects it, and the p-value of the plain test. It has no placebo
calendars, guards, tests of investors, rings or report, all of which we time.
"""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from kmapper import Cover, KeplerMapper
from plain_test import p_values, read, windows
from sklearn.cluster import KMeans

PAIR = ["investor", "company"]
BINS, OVERLAP, CLUSTERS = 3, 0.25, 150
warnings.filterwarnings("ignore", "The limits given do not cover")


class UpToKMeans:
    """KeplerMapper skips a bin with fewer points than `n_clusters`; the paper keeps it."""

    def get_params(self) -> dict[str, Any]:
        return {"n_clusters": 1}

    def fit_predict(self, points: Any) -> Any:
        clusters = min(CLUSTERS, len(points))
        return KMeans(clusters, n_init=1, random_state=0).fit_predict(points)


def daily_returns(trades: Any, closes: Any, news: Any) -> Any:
    days = pd.to_datetime(closes.index)
    day, column = (
        closes.index.get_indexer(trades.date),
        closes.columns.get_indexer(trades.company),
    )
    exits = days.searchsorted(days + pd.Timedelta(days=7))
    later = np.vstack([closes, np.full(closes.shape[1], np.nan)])[exits[day], column]
    value = trades.quantity * trades.price
    sign = np.where(trades.side == "buy", 1, -1)
    events, is_event_day = np.zeros(closes.shape, int), np.zeros(closes.shape, bool)
    for company, own in news.groupby("company"):
        released = closes.index.get_indexer(sorted(set(own.date)))
        events[:, closes.columns.get_loc(company)] = windows(released, len(days))
        is_event_day[released, closes.columns.get_loc(company)] = True
    daily = (
        trades.assign(
            value=value,
            profit=sign * np.log(later / trades.price) * value,
            before=events[day, column] >= 0,
            event_day=is_event_day[day, column],
        )
        .dropna(subset="profit")
        .groupby([*PAIR, "date", "before", "event_day"], as_index=False)[
            ["profit", "value"]
        ]
        .sum()
    )
    return daily.assign(change=(daily.profit / daily.value).round(13))


def selected(returns: Any, lens: Any) -> set[int]:
    """The points of the top bin's clusters that touch no other bin."""
    low, span = lens.min(), np.ptp(lens)
    if span == 0:
        return set()
    # These limits make KeplerMapper's overhanging bins span exactly the range.
    margin = span * OVERLAP / (BINS - (BINS - 1) * OVERLAP) / 2 * (1 - 1e-9)
    cover = Cover(BINS, OVERLAP, np.array([[low + margin, low + span - margin]]))
    graph = KeplerMapper().map(lens[:, None], returns, UpToKMeans(), cover)
    cube = next(reversed(graph["nodes"])).split("_")[0]
    linked = set(graph["links"]).union(*graph["links"].values())
    hard = (n for n in graph["nodes"] if n.startswith(f"{cube}_") and n not in linked)
    return {point for node in hard for point in graph["nodes"][node]}


def screen(folder: Path, out: Path) -> None:
    trades, news = read(folder, "trades"), read(folder, "announcements")
    closes = read(folder, "prices").pivot(
        index="date", columns="company", values="close"
    )
    daily = daily_returns(trades, closes, news)
    before, ordinary = daily[daily.before], daily[~daily.before & ~daily.event_day]
    pairs = trades.groupby(PAIR).size().to_frame("trades")
    pairs["f1"] = before[before.change > 0].groupby(PAIR).size()
    pairs["f1"] = pairs.f1.fillna(0)
    pairs["f2"] = (
        before.groupby(PAIR).change.mean() - ordinary.groupby(PAIR).change.mean()
    )
    candidates = []
    for company, own in daily.join(pairs, on=PAIR).dropna().groupby("company"):
        returns = own.pivot(index="investor", columns="date", values="change").fillna(0)
        lenses = own.groupby("investor")[["f1", "f2"]].first().to_numpy().T
        first, second = (selected(returns.to_numpy(), lens) for lens in lenses)
        candidates += [(returns.index[point], company) for point in first & second]
    pairs["mapper_candidate"] = pairs.index.isin(candidates)
    pairs["p_value"] = pd.Series(p_values(trades, closes, news))
    out.mkdir(exist_ok=True)
    pairs.to_csv(out / "pairs.csv")
