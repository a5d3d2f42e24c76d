"""Where the backbone's weights come from: a folder that the user names, or once from the hub."""

import logging
import os
from collections.abc import Callable
from pathlib import Path

from boxaudit.errors import InputError

MODEL = "facebook/dinov2-small"
FILE = "model.safetensors"
TOKEN_WIDTH = 384


def switched_on() -> bool:
    return os.environ.get("BOXAUDIT_BACKBONE", "").lower() not in {"off", "0", "false", "no"}


def named_folder() -> Path | None:
    return Path(folder) if (folder := os.environ.get("BOXAUDIT_WEIGHTS")) else None


def locate(folder: Path | None, tell: Callable[[str], None] = lambda news: None) -> Path:
    """The file of weights, downloaded if no folder is named. Raises InputError if there is none."""
    if folder:
        if not (file := folder.expanduser() / FILE).is_file():
            raise InputError(f"There is no {FILE} in {folder}.")
        return file

    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(MODEL, FILE), str):
        return Path(cached)
    news = f"Downloading {MODEL} (88 MB) from the Hugging Face hub, once"
    logging.getLogger(__name__).warning("%s. No photo leaves this machine.", news)
    tell(news)
    try:
        return Path(hub.hf_hub_download(MODEL, FILE))
    except Exception as error:  # the hub passes on whatever its HTTP libraries raise
        raise InputError(
            f"{MODEL} could not be downloaded ({type(error).__name__}). "
            f"Set BOXAUDIT_WEIGHTS to a folder with its {FILE}."
        ) from error
