"""One module a page, each with a `PAGE`."""

import pkgutil
from importlib import import_module

from dashboard.site import Page


def all_pages() -> list[Page]:
    modules = (import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__))
    pages = [module.PAGE for module in modules if hasattr(module, "PAGE")]
    return sorted(pages, key=lambda page: page.order)
