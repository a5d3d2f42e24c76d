"""The sets of annotations in a folder, told by a look at each file, and how to read each."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from boxaudit.errors import InputError
from boxaudit.formats import (
    box_table,
    class_lists,
    coco,
    cvat,
    small_files,
    tables,
    text,
    vast,
    voc,
    yolo,
)
from boxaudit.formats.annotations import Annotations
from boxaudit.formats.files import Files
from boxaudit.formats.names import (
    file_name,
    folder_of,
    is_photo,
    is_run_output,
    split_named,
    split_of,
    split_of_file,
    stem_of,
)
from boxaudit.formats.source import Source

_SAMPLED_FILES = 8
_NAMES_A_PHOTO = {"image", "image_id"}


@dataclass(frozen=True)
class Candidate:
    """A set of annotations that has not been read yet."""

    path: Path
    format: str
    scored: bool
    read: Callable[[], list[Annotations]]  # one for each split
    classes: Callable[[], list[str]] = list  # the class list that lies with it
    split: str = ""


class _Group(NamedTuple):
    format: str
    names: list[str]
    scored: bool | None  # None if all are empty


class Survey:
    """Looks at files, knowing which photos there are."""

    def __init__(self, source: Source, files: Files, photos: Sequence[str] = ()) -> None:
        self.source = source
        self.files = files
        self.stems = Counter(stem_of(file_name(photo)) for photo in photos)

    def of_file(self, file: Path) -> Candidate:
        """A file that the user named."""
        suffix, head = file.suffix.lower(), self.files.peek(file, tail=True)
        if suffix in yolo.SUFFIXES:
            return self.of_layout(yolo.Layout.read(file, self.files))
        if suffix == ".json":
            return self._whole(file, coco.FORMAT, bool(coco.sniff(head)))
        if suffix == ".xml" and (scored := voc.sniff(head)) is not None:
            return self._per_photo(file.parent, [file.name], voc.FORMAT, scored)
        if suffix == ".xml":
            return self._whole(file, cvat.FORMAT, bool(cvat.sniff(head)))
        if suffix == ".data":
            raise InputError(f"Pass the folder of {file}, not the file.")
        if suffix not in (*tables.SUFFIXES, ".txt"):
            raise InputError(f"{file} is not JSON, YAML, XML, CSV, TSV, Parquet or text.")
        roles, scored = box_table.sniff(file, self.files)
        if suffix == ".txt" and not roles:
            return self._per_photo(file.parent, [file.name], text.FORMAT, bool(text.sniff(head)))
        if roles and not roles & _NAMES_A_PHOTO and file.stem in self.stems:
            return self._per_photo(file.parent, [file.name], vast.FORMAT, scored)
        return self._whole(file, box_table.FORMAT, scored)

    def of_layout(self, layout: yolo.Layout) -> Candidate:
        def read() -> list[Annotations]:
            if not layout.splits:
                raise InputError(f"No split that {layout.file} names is there. Check its paths.")
            asked = [split for split in layout.splits if split == split_named(self.source.split)]
            return [layout.annotations(s, self.source, self.files) for s in asked or layout.splits]

        return Candidate(layout.file, yolo.FORMAT, False, read, lambda: layout.classes)

    def of_folder(self, folder: Path, but: Sequence[Path] = ()) -> list[Candidate]:
        """Every set under a folder, `but` for those in some of its files and folders."""
        apart = tuple(f"{p.relative_to(folder).as_posix()}/" for p in but if folder in p.parents)
        names = [name for name in self.files.walk(folder) if not f"{name}/".startswith(apart)]
        by_kind: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name in names:
            by_kind[name[name.rfind(".") :].lower(), folder_of(name)].append(name)
        groups = [self._group(folder, suffix, part) for (suffix, _), part in by_kind.items()]
        grouped = {name for group in groups for name in group.names}
        others = (folder / name for name in names if name not in grouped and not is_photo(name))
        found = list(filter(None, map(self._recognised, others)))
        layouts = [c.path.parent for c in found if c.format == yolo.FORMAT]
        for (format, scored), alike in self._by_role(folder, groups).items():
            if format == text.FORMAT and not scored:  # a YAML file reads its own labels
                alike = [g for g in alike if not set(layouts) & set((folder / g[0]).parents)]
            if alike and not self._are_rivals(alike):
                together = set(chain(*alike))
                alike = [[name for name in names if name in together]]
            found += [self._per_photo(folder, members, format, scored) for members in alike]
        return found

    def _by_role(
        self, folder: Path, groups: list[_Group]
    ) -> dict[tuple[str, bool], list[list[str]]]:
        """By format, and by whether they are predictions. Empty files go with the others."""
        kinds = {(group.format, group.scored) for group in groups}
        found = defaultdict(list)
        for format, names, scored in (group for group in groups if group.names):
            if scored is None:
                truth, run = (format, False) in kinds, (format, True) in kinds
                if not (truth or run or folder != self.source.data or "labels/" in names[0]):
                    continue
                scored = run and not truth
            found[format, scored or is_run_output(names[0])].append(names)
        return found

    def _group(self, folder: Path, suffix: str, names: list[str]) -> _Group:
        """Of files that share a folder and a suffix, those that each hold one photo's boxes."""
        sniff: Callable[[Path], bool | None]
        if suffix == ".xml":
            format, sniff = voc.FORMAT, lambda file: voc.sniff(self.files.peek(file))
        elif suffix == ".txt":
            format, sniff = text.FORMAT, lambda file: text.sniff(self.files.peek(file))
            names = [n for n in names if not (vast.CAPTION.search(n) or vast.FREE_TEXT.search(n))]
        elif suffix in (".csv", ".tsv"):
            format, sniff = vast.FORMAT, self._sniff_csv
        else:
            return _Group("", [], None)
        paired = {n for n in names if stem_of(file_name(n).rpartition(".")[0]) in self.stems}
        filled = [n for n in names if self.files.peek(folder / n).strip()]
        sample = [n for n in filled if n in paired]
        sample = sample[:: max(len(sample) // _SAMPLED_FILES, 1)]
        sniffed = {n: sniff(folder / n) for n in (*sample, *(set(filled) - paired))}
        votes = [scored for scored in sniffed.values() if scored is not None]
        if not votes:
            return _Group(format, [] if sample else [n for n in names if n in paired], None)
        # With no photos to go by, an empty file is the only sign of a photo with no boxes.
        empty = set() if self.stems else set(names) - set(filled)
        members = [n for n in names if n in paired or n in empty or sniffed.get(n) is not None]
        return _Group(format, members, 2 * sum(votes) > len(votes))

    def _are_rivals(self, groups: list[list[str]]) -> bool:
        """Whether folders describe the same photos, as two runs do, or each its own."""
        stems = [[file_name(stem) for stem in small_files.stems(group)] for group in groups]
        files = Counter(stem for group in stems for stem in group)
        return any(2 * sum(0 < self.stems[s] < files[s] for s in g) > len(g) for g in stems)

    def _sniff_csv(self, file: Path) -> bool | None:
        first_line = self.files.peek(file).partition(b"\n")[0]
        roles = _roles_in(first_line) or box_table.sniff(file, self.files)[0]
        is_table = roles & _NAMES_A_PHOTO and file.stem not in self.stems
        return None if is_table or not roles else "score" in roles

    def _recognised(self, file: Path) -> Candidate | None:
        suffix, scored = file.suffix.lower(), None
        if suffix in yolo.SUFFIXES and yolo.is_layout(self.files.peek(file)):
            try:
                layout = yolo.Layout.read(file, self.files)
            except InputError:  # raised again only if this is the truth that is wanted
                return Candidate(file, yolo.FORMAT, False, lambda: self.of_file(file).read())
            return self.of_layout(layout) if layout.splits else None
        if suffix == ".json":
            format, scored = coco.FORMAT, coco.sniff(self.files.peek(file, tail=True))
        elif suffix == ".xml":
            format, scored = cvat.FORMAT, cvat.sniff(self.files.peek(file))
        elif suffix in tables.SUFFIXES:
            format, (roles, has_scores) = box_table.FORMAT, box_table.sniff(file, self.files)
            scored = has_scores if roles & _NAMES_A_PHOTO else None
        return None if scored is None else self._whole(file, format, scored)

    def _whole(self, file: Path, format: str, scored: bool) -> Candidate:
        def read() -> list[Annotations]:
            if format == coco.FORMAT:
                found = coco.read(file, self.source.owners, self.files)
                if self.source.box_format not in ("", "xywh"):
                    found = found.saying(
                        f"--box-format does not apply to {file.name}: COCO is xywh."
                    )
                return [found]
            if format == cvat.FORMAT:
                return [cvat.read(file, self.files)]
            return [box_table.read(file, self.source, self.files)]

        classes = partial(class_lists.nearest, [file.parent] * (format != coco.FORMAT), self.files)
        return Candidate(file, format, scored, read, classes, split_of_file(file))

    def _per_photo(self, folder: Path, names: list[str], format: str, scored: bool) -> Candidate:
        common = Path(os.path.commonpath({folder / folder_of(name) for name in names}))
        if folder == self.source.data and format != vast.FORMAT:
            start = len(str(common)) - len(str(folder))
            folder, names = common, [name[start:] for name in names]

        def read() -> list[Annotations]:
            if format == voc.FORMAT:
                return [voc.read(folder, names, self.files)]
            reader = vast.read if format == vast.FORMAT else text.read
            return [reader(folder, names, self.source, self.files)]

        def classes() -> list[str]:
            above = list(common.parents[:2]) if not scored else []
            lists = [name for name in self.files.entries(folder)[0] if name.endswith(".names")]
            found = class_lists.nearest([common, folder, *above], self.files)
            return found or (class_lists.read(folder / lists[0], self.files) if lists else [])

        return Candidate(common, format, scored, read, classes, split_of(f"{common.name}/"))


@lru_cache(maxsize=16)
def _roles_in(line: bytes) -> set[str]:
    header = tables.find_header(line.decode(errors="replace"), box_table.roles)
    return set(box_table.roles(header.names)) if header else set()
