"""From what was measured of the detections, and the evidence, to a model."""

from boxaudit.boxes import Ints
from boxaudit.cache import Arrays
from boxaudit.dataset import Dataset
from boxaudit.learning.queueing.clues import CLUES, Clues
from boxaudit.learning.queueing.history import History
from boxaudit.learning.queueing.model import Model


class Learner:
    """Takes the arrays of `layout`, `captions` and `appearance`. Not safe between threads."""

    def __init__(self, dataset: Dataset, measured: Arrays) -> None:
        self._boxes = dataset.detections
        self._clues = {name: column for name, column in measured.items() if name in CLUES}
        self.vectors = measured.get("vectors")
        self._history = History(dataset, measured["sighting"], self.vectors)

    def clues(self, evidence: Ints) -> Clues:
        return {**self._clues, **(self._history.clues(evidence) if evidence.any() else {})}

    def fit(self, evidence: Ints) -> Model:
        return Model.fit(self.clues(evidence), self._boxes, evidence)
