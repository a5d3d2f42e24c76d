"""The review log: an append-only SQLite file, and the one path by which anything is saved.

A decision sets or removes *facts*, each a JSON value under a kind and a key. The state of a review
is the last value of every fact. Undo appends a decision that sets the earlier values again.

The file uses a rollback journal and a connection for each use. That keeps it a single file, safe
across forks, on network drives, and readable in a read-only folder.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from boxaudit.errors import WorkspaceError

FORMAT_VERSION = 1
_WAIT_SECONDS = 30

_SCHEMA = (
    """CREATE TABLE decisions (
        number INTEGER PRIMARY KEY,
        at TEXT NOT NULL,
        who TEXT NOT NULL,
        action TEXT NOT NULL,
        summary TEXT NOT NULL,
        count INTEGER NOT NULL,
        target INTEGER REFERENCES decisions,
        request TEXT UNIQUE
    )""",
    """CREATE TABLE changes (
        decision INTEGER NOT NULL REFERENCES decisions,
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        value TEXT,
        source INTEGER NOT NULL,
        PRIMARY KEY (decision, kind, key)
    ) WITHOUT ROWID""",
    "CREATE INDEX changes_by_fact ON changes (kind, key, decision)",
    "CREATE INDEX decisions_by_reviewer ON decisions (who, number)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_DECISIONS = "SELECT number, at, who, action, summary, count, target FROM decisions"


@dataclass(frozen=True)
class Decision:
    """One entry of the log. The number of the latest is the review's *revision*."""

    number: int
    at: str  # ISO 8601, UTC
    who: str
    action: str
    summary: str
    count: int  # facts changed
    target: int | None  # the decision that an undo or redo is about


class Change(NamedTuple):
    """A fact's new value as JSON, or None to remove it."""

    kind: str
    key: str
    value: str | None
    source: int | None = None  # the earlier decision whose value this restores; 0 for "none yet"


class LoggedChange(NamedTuple):
    """A change as stored. `source`, `who` and `at` are of the decision that chose the value."""

    decision: int
    kind: str
    key: str
    value: str | None
    source: int
    who: str
    at: str


class Transaction:
    """The log, locked against every other writer."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute
        self._many = connection.executemany

    def answered(self, request: str | None) -> Decision | None:
        """The decision that this request has made already."""
        row = self._sql(f"{_DECISIONS} WHERE request = ?", (request,)).fetchone()
        return Decision(*row) if row else None

    def decision(self, number: int) -> Decision:
        return Decision(*self._sql(f"{_DECISIONS} WHERE number = ?", (number,)).fetchone())

    def request(self, number: int) -> str | None:
        return self._sql("SELECT request FROM decisions WHERE number = ?", (number,)).fetchone()[0]

    def decisions_of(self, who: str) -> Iterator[Decision]:
        """One reviewer's decisions, latest first."""
        rows = self._sql(f"{_DECISIONS} WHERE who = ? ORDER BY number DESC", (who,))
        with closing(rows):
            yield from (Decision(*row) for row in rows)

    def reversal(self, number: int) -> list[tuple[Change, bool]]:
        """For each fact that a decision changed: its value before, and whether it still stands."""
        rows = self._sql(
            """SELECT own.kind, own.key, before.value, coalesce(before.source, 0),
                      own.source = (SELECT source FROM changes
                                    WHERE kind = own.kind AND key = own.key
                                    ORDER BY decision DESC LIMIT 1)
               FROM changes AS own LEFT JOIN changes AS before
               ON before.kind = own.kind AND before.key = own.key AND before.decision = (
                   SELECT max(decision) FROM changes
                   WHERE kind = own.kind AND key = own.key AND decision < own.decision)
               WHERE own.decision = ?""",
            (number,),
        )
        return [(Change(*row[:4]), bool(row[4])) for row in rows]

    def append(
        self,
        who: str,
        action: str,
        summary: str,
        changes: Iterable[Change],
        *,
        target: int | None = None,
        request: str | None = None,
    ) -> Decision:
        """Add a decision. Of two changes to one fact, the later counts."""
        latest = {(change.kind, change.key): change for change in changes}
        at = datetime.now(UTC).isoformat(timespec="seconds")
        entry = (at, who, action, summary, len(latest), target)
        insert = "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        number = self._sql(insert, (*entry, request)).lastrowid or 0
        self._many(
            "INSERT INTO changes VALUES (?1, ?2, ?3, ?4, coalesce(?5, ?1))",
            ((number, *change) for change in latest.values()),
        )
        return Decision(number, *entry)


class Log:
    """A log file, made if it is not there. One from a newer release is refused untouched."""

    def __init__(self, file: Path) -> None:
        self.file = file
        if not file.exists() or not self._version():
            self._create()
        if (version := self._version()) > FORMAT_VERSION:
            raise WorkspaceError(
                f"The workspace {file.parent} has format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade Boxaudit, or pass another --workspace."
            )

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """All that is appended inside is on disk when the block ends, or none of it is."""
        with self._connected("Not saved: cannot write to") as connection:
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("BEGIN IMMEDIATE")
            yield Transaction(connection)
            connection.execute("COMMIT")

    def changes_since(self, revision: int) -> tuple[int, list[LoggedChange]]:
        """The latest revision, and the changes that lead to it from an earlier one."""
        with self._connected() as connection:
            (latest,) = connection.execute(
                "SELECT coalesce(max(number), 0) FROM decisions"
            ).fetchone()
            if latest == revision:
                return latest, []
            rows = connection.execute(
                """SELECT decision, kind, key, value, source, coalesce(who, ''), coalesce(at, '')
                   FROM changes LEFT JOIN decisions ON number = source
                   WHERE decision > ? AND decision <= ? ORDER BY decision""",
                (revision, latest),
            )
            return latest, list(map(LoggedChange._make, rows))

    def answered(self, request: str | None) -> Decision | None:
        """The decision that a request has made."""
        with self._connected() as connection:
            return Transaction(connection).answered(request)

    def history(self, limit: int | None = None) -> pd.DataFrame:
        """Decisions, latest first, with the columns of `Decision`."""
        with self._connected() as connection:
            query = f"{_DECISIONS} ORDER BY number DESC LIMIT ?"
            rows = connection.execute(query, (-1 if limit is None else limit,)).fetchall()
        return pd.DataFrame(rows, columns=list(Decision.__annotations__)).astype(
            {"number": "int64", "count": "int64", "target": "Int64"}
        )

    def copy_to(self, file: Path) -> None:
        """Write a consistent copy, even while others are deciding."""
        with (
            self._connected("Cannot copy") as connection,
            closing(sqlite3.connect(file)) as copy,
        ):
            connection.backup(copy)

    def _version(self) -> int:
        with self._connected() as connection:
            return connection.execute("PRAGMA user_version").fetchone()[0]

    def _create(self) -> None:
        with self._connected("Cannot create", mode="rwc") as connection:
            connection.execute("BEGIN IMMEDIATE")
            # Another worker may have got here first.
            if not connection.execute("PRAGMA user_version").fetchone()[0]:
                for statement in _SCHEMA:
                    connection.execute(statement)
            connection.execute("COMMIT")

    @contextmanager
    def _connected(
        self, failure: str = "Cannot read", mode: str = "rw"
    ) -> Iterator[sqlite3.Connection]:
        address = f"{self.file.absolute().as_uri()}?mode={mode}"
        try:
            if mode == "rwc":
                self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(
                sqlite3.connect(address, uri=True, timeout=_WAIT_SECONDS, isolation_level=None)
            ) as connection:
                yield connection
        except (sqlite3.Error, OSError) as error:
            raise WorkspaceError(f"{failure} the review log {self.file}: {error}.") from error
