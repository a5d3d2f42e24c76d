"""A data set under review: its current state, and the one way to decide anything."""

import getpass
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from boxaudit.dataset import Dataset
from boxaudit.errors import ReadOnlyError, StaleEditError
from boxaudit.review import agenda, facts
from boxaudit.review.edits import Edit, checked_text
from boxaudit.review.log import Change, Decision, Log, Transaction
from boxaudit.review.state import State
from boxaudit.wording import count
from boxaudit.workspace import Workspace


@dataclass(frozen=True)
class Reviewer:
    """Who decides, and on what footing."""

    name: str
    seen: int | None = None  # the revision on their screen; an edit over a later change is refused
    request: str | None = None  # "screen:serial", so that a retry is not applied twice
    read_only: bool = False

    def __post_init__(self) -> None:
        checked_text(self.name, "reviewer's name")

    @classmethod
    def local(cls) -> "Reviewer":
        """Whoever runs this program."""
        try:
            return cls(getpass.getuser())
        except (KeyError, OSError):  # containers often run under a user id with no name
            return cls("reviewer")


class Review:
    """Safe to share between threads, and to open in many processes at once."""

    def __init__(self, dataset: Dataset, workspace: Workspace) -> None:
        self.dataset = dataset
        self.workspace = workspace
        self.log = Log(workspace.log_file)
        self._state = State.unreviewed(dataset)
        self._catching_up = threading.Lock()

    def state(self) -> State:
        """The state with every decision so far, whoever made it."""
        with self._catching_up:
            revision, changes = self.log.changes_since(self._state.revision)
            if revision < self._state.revision:  # a backup was put in the log's place
                self._state = State.unreviewed(self.dataset)
                revision, changes = self.log.changes_since(0)
            if revision != self._state.revision:
                self._state = self._state.after(revision, changes)
            return self._state

    def decide(self, reviewer: Reviewer, plan: Callable[[State], Edit]) -> Decision | None:
        """Plan an edit on the latest state and save it, all under one lock.

        Returns None if there was nothing to change.
        """
        with self._transaction(reviewer) as log:
            if earlier := log.answered(reviewer.request):
                return earlier
            state = self.state()
            edit = plan(state)
            if not edit.changes:
                return None
            disputes = agenda.disputes_raised(state, reviewer.name, edit)
            rivals = self._rivals(log, reviewer, edit.changes)
            if not rivals:
                changes = [*edit.changes, *disputes]
                return log.append(
                    reviewer.name, edit.action, edit.summary, changes, request=reviewer.request
                )
            if disputes:
                summary = f"Disputed {count(len(disputes), 'verdict')}"
                log.append(reviewer.name, "dispute", summary, disputes)
        raise StaleEditError(
            f"Not saved: {' and '.join(sorted(rivals))} changed this first. You now see their "
            f"version{', and the disagreement is on the agenda' if disputes else ''}."
        )

    def undo(self, reviewer: Reviewer) -> Decision | None:
        """Take back the reviewer's own last decision, but not what others have changed since."""
        return self._reverse(reviewer, "undo")

    def redo(self, reviewer: Reviewer) -> Decision | None:
        """Take back the reviewer's last undo, if they have decided nothing since."""
        return self._reverse(reviewer, "redo")

    def _transaction(self, reviewer: Reviewer) -> AbstractContextManager[Transaction]:
        if reviewer.read_only:
            raise ReadOnlyError("Not saved: this link is read-only.")
        return self.log.transaction()

    def _reverse(self, reviewer: Reviewer, action: str) -> Decision | None:
        with self._transaction(reviewer) as log:
            if earlier := log.answered(reviewer.request):
                return earlier
            if not (entry := _reversible(log, reviewer.name, action)):
                return None
            target = log.decision(entry.target) if entry.target else entry
            reversal = log.reversal(entry.number)
            changes = [change for change, stands in reversal if stands]
            summary = f"{'Undid' if action == 'undo' else 'Redid'}: {target.summary}"
            if kept := len(reversal) - len(changes):
                summary += f" (kept {count(kept, 'later change')} by others)"
            return log.append(
                reviewer.name,
                action,
                summary,
                changes,
                target=target.number,
                request=reviewer.request,
            )

    def _rivals(self, log: Transaction, reviewer: Reviewer, changes: Sequence[Change]) -> set[str]:
        """Who has set any of these facts, out of the reviewer's sight, to something else."""
        if reviewer.seen is None:
            return set()
        later = {(c.kind, c.key): c for c in self.log.changes_since(reviewer.seen)[1]}
        numbers = {
            theirs.decision
            for ours in changes
            if (theirs := later.get((ours.kind, ours.key)))
            and (theirs.value != ours.value or _is_corrected(ours))
        }
        screen = _screen(reviewer.request)
        return {
            log.decision(number).who
            for number in numbers
            if not screen or _screen(log.request(number)) != screen
        }


def _screen(request: str | None) -> str:
    """Where a request came from. Quick edits from one screen are not stale to each other."""
    return (request or "").rpartition(":")[0]


def _is_corrected(change: Change) -> bool:
    """Agreeing with an unseen correction would vouch for a box that one has not seen."""
    if change.kind != facts.BOX or change.value is None:
        return False
    record = facts.decode(facts.BOX, change.value)
    return bool(record.new_box or record.new_label)


def _reversible(log: Transaction, who: str, action: str) -> Decision | None:
    """The entry that an undo or a redo would reverse."""
    settled: set[int] = set()
    for entry in log.decisions_of(who):
        subject = entry.target or entry.number
        if action == "redo" and entry.target is None:
            return None
        if subject not in settled and (entry.action == "undo") == (action == "redo"):
            return entry
        settled.add(subject)
    return None
