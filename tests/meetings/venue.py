"""One server for the tests that walk all that the dashboard offers."""

import os
import re
from unittest import mock

import boxaudit
from dashboard.factory import create_site
from tests.meetings.albums import review_with_markup, write_marked_up_album
from tests.servers import Server


class Meeting(Server):
    """A server on a review in which every name is markup, with the lists of all that it offers."""

    def __init__(self, folder):
        source, self.workspace = write_marked_up_album(folder), folder / "workspace"
        self.audit = boxaudit.open(**source, workspace=self.workspace)
        with mock.patch.dict(os.environ, BOXAUDIT_BACKBONE="off"):
            self.audit.index()
        review_with_markup(self.audit)
        self.site = create_site(self.audit)
        options = ("--truth", source["truth"], "--workspace", self.workspace, "--no-index")
        super().__init__("serve", source["data"], *options, env={"BOXAUDIT_BACKBONE": "off"})
        self.audience = re.findall(r'data-token="(\w+)"', self.post("fragment/share")["html"])[-1]

    def routes(self):
        """(method, route) for every rule of the URL map, and for each value of an `any`."""
        for rule in self.site.app.server.url_map.iter_rules():
            choices = re.search(r"<any\((.*?)\):\w+>", rule.rule)
            for choice in choices[1].split(",") if choices else [""]:
                path = rule.rule.replace(choices[0], choice.strip(" '")) if choices else rule.rule
                for method in sorted(rule.methods):
                    yield method, re.sub(r"<.*?>", "0", path)[1:]
