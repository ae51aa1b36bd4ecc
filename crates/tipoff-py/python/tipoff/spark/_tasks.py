"""What an executor does with the blobs of one batch of companies, or one part of the households."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pyarrow as pa
from pyspark import Broadcast, TaskContext

from .. import _native
from .._call import Call
from ._batches import decode
from ._blobs import Blob


@dataclass(frozen=True)
class Tasks:
    """`shared` has the settings and the tables that every batch needs whole."""

    shared: Broadcast[Call]
    columns: dict[str, str]
    """The company's column in each table that is dealt out."""

    def _call(self) -> Call:
        # Each task would otherwise start a thread for every core of its machine.
        task = TaskContext.get()
        os.environ.setdefault("RAYON_NUM_THREADS", str(task.cpus() if task else 0))
        return self.shared.value

    def _market(self, blobs: list[Blob]) -> Call:
        call, tables = self._call(), decode(blobs)
        read = json.loads(call.read)
        present = {name for name, _ in [*tables, *call.tables]}
        # A choice of a column in a table that this batch lacks would be refused.
        read["columns"] = [
            choice
            for choice in read.get("columns", [])
            if choice.split(".")[0] not in self.columns.keys() - present
        ] + [f"{name}.company={self.columns[name]}" for name, _ in tables]
        return replace(call, tables=[*call.tables, *tables], read=json.dumps(read))

    def _settings(self) -> Call:
        return Call(settings=self._call().settings)

    def summarise(self, blobs: list[Blob]) -> Iterator[Blob]:
        """Stage 1, and how the batch was read."""
        summary, companies, report, notes = _native.summarise(self._market(blobs))
        read = {"companies": companies, "report": json.loads(report), "notes": notes}
        yield Blob(blobs[0].key, "summary", 0, summary)
        yield Blob(blobs[0].key, "read", 0, json.dumps(read).encode())

    def extract(
        self, facts: Broadcast[bytes], parts: int, blobs: list[Blob]
    ) -> Iterator[Blob]:
        """Stages 2 and 3."""
        batch, market = blobs[0].key, self._market(blobs)
        companies, meetings, shards = _native.extract(market, facts.value, parts)
        yield Blob(batch, "companies", 0, companies)
        yield Blob(batch, "meetings", 0, meetings or b"")
        for part, shard in enumerate(shards):
            yield Blob(part, "shard", batch, shard)

    def test(self, events: Broadcast[bytes], blobs: list[Blob]) -> Iterator[Blob]:
        """Stage 4."""
        shards = [blob.data for blob in blobs]
        scores, tested, pairs = _native.test(self._settings(), events.value, shards)
        yield Blob(blobs[0].key, "scores", 0, scores)
        yield Blob(blobs[0].key, "tested", 0, tested)
        yield Blob(blobs[0].key, "pairs", 0, pairs)

    def notable(self, control: Broadcast[bytes], blobs: list[Blob]) -> Iterator[Blob]:
        """The verdicts on investors, and the little else that the driver needs."""
        found = _native.notable(self._settings(), control.value, blobs[0].data)
        yield Blob(blobs[0].key, "notable", 0, found)

    def rows(
        self, control: Broadcast[bytes], of_pairs: bool, blobs: list[Blob]
    ) -> Iterator[pa.RecordBatch]:
        """The rows of the table of pairs, or else of bets."""
        yield _native.rows(self._settings(), control.value, blobs[0].data, of_pairs)

    def joint_bets(
        self, facts: Broadcast[bytes], groups: Broadcast[bytes], blobs: list[Blob]
    ) -> Iterator[Blob]:
        """Stage 3 for the rings."""
        bets = _native.joint_bets(self._market(blobs), facts.value, groups.value)
        yield Blob(blobs[0].key, "joint", 0, bets)
