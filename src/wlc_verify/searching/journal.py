"""Results on disk as they come: one JSON object a line, one file a writer."""

import json
import sys
from collections import defaultdict
from itertools import takewhile
from pathlib import Path
from typing import Any

from wlc_verify.results import Record


def _sharing_strings(pairs: list[tuple[str, Any]]) -> Record:
    """Records repeat their keys and most of their words, which would take half of a long run's memory."""
    return {
        sys.intern(key): sys.intern(item) if type(item) is str and len(item) < 24 else item
        for key, item in pairs
    }


_DECODER = json.JSONDecoder(object_pairs_hook=_sharing_strings)


def append(file: Path, records: list[Record]) -> None:
    with file.open("a", encoding="utf-8") as lines:
        lines.writelines(f"{json.dumps(record, allow_nan=False)}\n" for record in records)


class Reader:
    """Follows files that are still being written."""

    def __init__(self) -> None:
        self._offsets: dict[Path, int] = defaultdict(int)

    def new_records(self, file: Path) -> list[Record]:
        if not file.exists():
            return []
        with file.open("rb") as lines:
            lines.seek(self._offsets[file])
            # A line without its end was cut off by a kill, or its rest is about to follow.
            whole = list(takewhile(lambda line: line.endswith(b"\n"), lines))
        self._offsets[file] += sum(map(len, whole))
        return [_DECODER.decode(line.decode()) for line in whole]
