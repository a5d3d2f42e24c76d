"""For `gunicorn app:server` and `python app.py`. Settings come from BOXAUDIT_* variables."""

import sys

from boxaudit import BoxauditError
from dashboard import indexing, serving
from dashboard.factory import create_site
from dashboard.settings import DataOptions, ServerOptions
from dashboard.terminal import open_audit

try:
    data, options = DataOptions.from_environment(), ServerOptions.from_environment()
    audit = open_audit(data)
    if __name__ == "__main__":
        serving.serve(audit, options, data=data)
    else:
        site = create_site(audit, options, data=data)
        server = site.app.server
        serving.announce(site, options, options.port)
        if options.index:
            indexing.start_in_background(audit, data)
except BoxauditError as error:
    print(f"boxaudit: {error}", file=sys.stderr)
    sys.exit(4)  # gunicorn's code for an app that cannot load: it stops rather than try again
