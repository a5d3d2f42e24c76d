"""Read by `gunicorn app:server`, which thus runs with the settings of `boxaudit serve`."""

from dashboard.serving import GUNICORN_SETTINGS

globals().update(GUNICORN_SETTINGS)
