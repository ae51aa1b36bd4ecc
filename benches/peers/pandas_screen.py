"""The screen as a researcher would write it with pandas, KeplerMapper and scikit-learn.

It reads a folder from `tipoff simulate`, and writes each pair's lenses, whether
Algorithm 1 selects it, and the p-value of the plain test. It counts the candidates on
placebo calendars. It has no guards, tests of investors, rings or report, which we do.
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


def daily_returns(trades: Any, closes: Any) -> Any:
    days = pd.to_datetime(closes.index)
    day, column = (
        closes.index.get_indexer(trades.date),
        closes.columns.get_indexer(trades.company),
    )
    exits = days.searchsorted(days + pd.Timedelta(days=7))
    later = np.vstack([closes, np.full(closes.shape[1], np.nan)])[exits[day], column]
    value = trades.quantity * trades.price
    sign = np.where(trades.side == "buy", 1, -1)
    profit = sign * np.log(later / trades.price) * value
    trades = trades.assign(day=day, column=column, value=value, profit=profit).dropna()
    daily = trades.groupby([*PAIR, "day", "column"], as_index=False)[
        ["profit", "value"]
    ].sum()
    return daily.assign(change=(daily.profit / daily.value).round(13))


def lenses(daily: Any, closes: Any, news: Any, shift: int) -> Any:
    """F1 and F2 of each pair, with every announcement `shift` trading days later."""
    # Our calendars run two days past the last close, and wrap around.
    shape = len(closes) + 2, closes.shape[1]
    is_before, is_news = np.zeros(shape, bool), np.zeros(shape, bool)
    for company, own in news.groupby("company"):
        released = np.unique((closes.index.get_indexer(own.date) + shift) % shape[0])
        column = closes.columns.get_loc(company)
        is_before[:, column] = windows(released, shape[0]) >= 0
        is_news[released, column] = True
    before = daily[is_before[daily.day, daily.column]]
    ordinary = daily[~(is_before | is_news)[daily.day, daily.column]]
    f1 = before[before.change > 0].groupby(PAIR).size()
    f2 = before.groupby(PAIR).change.mean() - ordinary.groupby(PAIR).change.mean()
    return pd.DataFrame({"f1": f1, "f2": f2}).fillna({"f1": 0})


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


def candidates(matrices: dict[str, Any], values: Any) -> list[tuple[str, str]]:
    found = []
    for company, own in values.dropna().groupby("company"):
        investors = own.index.get_level_values("investor")
        returns = matrices[company].loc[investors].to_numpy()
        first, second = (selected(returns, lens) for lens in own.to_numpy().T)
        found += [(investors[point], company) for point in first & second]
    return found


def screen(folder: Path, out: Path, shifts: list[int]) -> list[int]:
    """Returns the number of candidates under each placebo shift."""
    trades, news = read(folder, "trades"), read(folder, "announcements")
    closes = read(folder, "prices").pivot(
        index="date", columns="company", values="close"
    )
    daily = daily_returns(trades, closes)
    matrices = {
        company: own.pivot(index="investor", columns="day", values="change").fillna(0)
        for company, own in daily.groupby("company")
    }
    real = lenses(daily, closes, news, 0)
    pairs = trades.groupby(PAIR).size().to_frame("trades").join(real).fillna({"f1": 0})
    pairs["mapper_candidate"] = pairs.index.isin(candidates(matrices, real))
    pairs["p_value"] = pd.Series(p_values(trades, closes, news))
    out.mkdir(exist_ok=True)
    pairs.to_csv(out / "pairs.csv")
    placebos = (lenses(daily, closes, news, shift) for shift in shifts)
    return [len(candidates(matrices, values)) for values in placebos]
