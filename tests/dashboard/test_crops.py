"""Tiles show the pixels under their boxes."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import ExifTags, Image

from boxaudit import InputError
from boxaudit.cache import Cache
from dashboard.crops import WHOLE, crop
from dashboard.tiles import Tile, framing
from tests.builders import make_dataset

RED = (250, 10, 10)


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)), int)


@pytest.mark.parametrize("turned", [False, True])
def test_a_tile_of_a_large_photo_has_its_box_on_the_object(tmp_path, turned):
    photo, exif = Image.new("RGB", (4000, 3000), "white"), Image.Exif()
    photo.paste(RED, (3000, 400, 3600, 700))
    if turned:
        photo, exif[ExifTags.Base.Orientation] = photo.rotate(90, expand=True), 6
    photo.save(tmp_path / "1.jpg", exif=exif)
    dataset = make_dataset(images=["1.jpg"])
    dataset = replace(dataset, photos=dataset.photos.assign(width=4000, height=3000))
    framed = framing(dataset, Tile(0, (3000, 400, 600, 300)))
    red = pixels(crop(str(tmp_path / "1.jpg"), framed.window, 200, Cache(tmp_path)))[..., 1] < 128
    rows, columns = np.nonzero(red)
    found = np.array([columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]) / 2
    drawn = [float(side.split(":")[1].rstrip("%")) for side in framed.box.split(";")]
    np.testing.assert_allclose(found, drawn, atol=1)


def test_a_changed_photo_or_a_damaged_crop_is_cut_again(tmp_path):
    file, cache = tmp_path / "1.png", Cache(tmp_path / "cache")
    Image.new("RGB", (50, 50), "white").save(file)
    crop(str(file), WHOLE, 32, cache)
    Image.new("RGB", (60, 60), RED).save(file)
    fresh = crop(str(file), WHOLE, 32, cache)
    np.testing.assert_allclose(pixels(fresh)[0, 0], RED, atol=4)
    for stored in cache.folder.rglob("*.jpg"):
        stored.write_bytes(stored.read_bytes()[:40])
    assert crop(str(file), WHOLE, 32, cache) == fresh


def test_a_file_that_is_no_picture_is_refused(tmp_path):
    (tmp_path / "1.jpg").write_text("a secret")
    with pytest.raises(InputError, match="not a picture"):
        crop(str(tmp_path / "1.jpg"), WHOLE, 32, Cache(tmp_path))
