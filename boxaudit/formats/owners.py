"""Whose photo each is: by its folder, by a column, or by a pattern in its name."""

import re
from collections.abc import Sequence

from boxaudit.errors import InputError
from boxaudit.formats.names import LAYOUT_FOLDERS, file_name, split_named

_NOT_OWNERS = LAYOUT_FOLDERS | {"photos", "imgs", "img", "data", "obj", "obj_train_data"}


def is_column(option: str) -> bool:
    return option not in ("", "folder") and "{owner}" not in option and "(" not in option


def by_name(paths: Sequence[str], option: str) -> list[str]:
    """The owner of each relative path, or ""."""
    if option == "folder" or not option or is_column(option):
        return _by_folder(paths)
    pattern = option
    if "{owner}" in option:
        pattern = re.escape(option).replace(r"\{owner\}", "(.+?)").replace(r"\*", ".*")
        pattern = rf"^{pattern}(?:\.\w+)?$" if option.endswith("}") else f"^{pattern}"
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise InputError(f"--owners {option!r} is not a pattern: {error}.") from error
    matches = (compiled.search(path if "/" in option else file_name(path)) for path in paths)
    return [(match and compiled.groups and match[1]) or "" for match in matches]


def _by_folder(paths: Sequence[str]) -> list[str]:
    """The first folder in which the paths differ, leaving out those that only sort files."""
    folders = {
        folder: [
            f for f in folder.split("/") if f.lower() not in _NOT_OWNERS and not split_named(f)
        ]
        for folder in {path.rpartition("/")[0] for path in paths}
    }
    depth, chains = 0, list(folders.values())
    while chains and all(len(c) > depth + 1 and c[depth] == chains[0][depth] for c in chains):
        depth += 1
    return [(folders[path.rpartition("/")[0]] or [""])[depth] for path in paths]
