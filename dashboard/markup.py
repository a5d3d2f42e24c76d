"""HTML from the templates folder. Everything put into a template is escaped."""

from typing import Any

import jinja2

from boxaudit.wording import count, percent
from dashboard.view import query

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("dashboard"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"count": count, "query": query}
_templates.filters |= {"percent": percent, "number": "{:,}".format}


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
