"""The engines behind an audit. Most load when first used, as scikit-learn alone takes a second."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from boxaudit.analysis.shares import Shares
from boxaudit.analysis.size import Sizes
from boxaudit.review.review import Review

if TYPE_CHECKING:
    from boxaudit.analysis.evaluation import Evaluation
    from boxaudit.features.index import Index
    from boxaudit.learning.browsing.browser import Browser
    from boxaudit.learning.finding.finder import Finder
    from boxaudit.learning.queueing.queue import Queue
    from boxaudit.learning.queueing.spot_check import SpotCheck
    from boxaudit.learning.teaching.concepts import Concepts
    from boxaudit.people.people import People


class Parts:
    """Each is made once, and shared by all the reviewers of an audit."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self.sizes = Sizes(review.dataset, review.workspace.cache)
        self.shares = Shares(review.dataset, review.workspace.cache)

    @cached_property
    def evaluation(self) -> Evaluation:
        from boxaudit.analysis.evaluation import Evaluation

        return Evaluation(self.review)

    @cached_property
    def people(self) -> People:
        from boxaudit.people.people import People

        return People(self.review)

    @cached_property
    def index(self) -> Index:
        from boxaudit.features.index import Index

        return Index(self.review.dataset, self.review.workspace)

    @cached_property
    def queue(self) -> Queue:
        from boxaudit.learning.queueing.queue import Queue

        return Queue(self.review, self.index, self.people)

    @cached_property
    def spot_check(self) -> SpotCheck:
        from boxaudit.learning.queueing.spot_check import SpotCheck

        return SpotCheck(self.review, self.queue)

    @cached_property
    def finder(self) -> Finder:
        from boxaudit.learning.finding.finder import Finder

        return Finder(self.review, self.index, self.people)

    @cached_property
    def concepts(self) -> Concepts:
        from boxaudit.learning.teaching.concepts import Concepts

        return Concepts(self.review, self.index)

    @cached_property
    def browser(self) -> Browser:
        from boxaudit.learning.browsing.browser import Browser

        return Browser(self.review, self.index, self.people)
