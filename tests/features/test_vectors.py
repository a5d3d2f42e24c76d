import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn.decomposition import PCA

from boxaudit.errors import InputError
from boxaudit.features import classical
from boxaudit.features.basis import Basis, principal_axes
from boxaudit.features.extraction import Job, extract, grid_shape
from boxaudit.features.index import Index
from boxaudit.features.patches import SLOTS, WHOLE, cover
from boxaudit.workspace import Workspace
from tests.features.pictures import paint, painted, scattered

SCENES = scattered(12)
DETECTIONS = [(image, name, box, 0.5) for image, [(name, box)] in SCENES.items()]


@pytest.fixture
def features(tmp_path):
    odd = [("owner0/0.png", "red", box, 0.1) for box in [(5, 5, 0, 0), (-90, 300, 9, 9)]]
    dataset = painted(tmp_path, SCENES, DETECTIONS + odd, references=["red", "blue"])
    index = Index(dataset, Workspace(tmp_path / "workspace"))
    index.build()
    return index.require()


def test_the_histogram_of_one_colour_has_ohtas_three_bins():
    photo = Image.new("RGB", (9, 9), (201, 120, 30))
    (histogram,) = classical.histograms(classical.ohta_samples(photo, WHOLE))
    channels = [(201 + 120 + 30) / 3, (201 - 30) / 2 + 127.5, (240 - 201 - 30) / 4 + 127.5]
    assert np.flatnonzero(histogram) - [0, 256, 512] == pytest.approx(channels, abs=0.5)
    assert histogram.sum() == 3


def test_mrsar_is_the_least_squares_fit():
    grey = np.random.default_rng(0).integers(0, 60, (42, 42)).cumsum(axis=1) % 256
    moments = classical.texture_moments(Image.fromarray(grey.astype(np.uint8)), (3, 3))
    fitted = classical.mrsar(moments[4:5]).reshape(3, 5)
    y, x = np.indices((14, 14)).reshape(2, -1) + 14
    for reach, found in enumerate(fitted, 1):
        steps = reach * np.array([(0, 1), (1, 0), (1, 1), (1, -1)])
        pairs = [grey[y + dy, x + dx] + grey[y - dy, x - dx] for dy, dx in steps]
        terms = np.column_stack([*pairs, np.ones(len(y))])
        weights, (squares,), *_ = np.linalg.lstsq(terms, grey[y, x])
        assert found == pytest.approx([*weights[:4], np.log1p(np.sqrt(squares / 196))], abs=0.01)


def test_principal_axes_are_those_of_scikit_learn():
    rng = np.random.default_rng(0)
    sample = (rng.normal(size=(500, 12)) @ rng.normal(size=(12, 12))).astype(np.float32)
    _, axes, spread = principal_axes(sample, 5)
    expected = PCA(5).fit(sample)
    assert np.abs(expected.components_ @ axes) == pytest.approx(np.eye(5), abs=1e-3)
    assert spread**2 == pytest.approx(expected.explained_variance_, rel=0.01)


def test_packing_is_right_to_half_a_step():
    sample = np.random.default_rng(0).uniform(-1, 1, (900, 10)).astype(np.float32)
    basis = Basis.fit([sample], 0)
    wild = np.vstack([sample, 9 * sample])
    exact = ((wild - basis.mean) @ basis.axes).clip(-7 * basis.step, 7 * basis.step)
    assert (np.abs(basis.unpack(basis.pack(wild)) - exact) <= 0.501 * basis.step).all()


@given(st.integers(1, 20_000), st.integers(1, 20_000))
def test_a_grid_fits_its_slots_and_turns_with_the_photo(width, height):
    rows, columns = grid_shape(width, height)
    assert 1 <= rows * columns <= SLOTS
    assert sorted(grid_shape(height, width)) == sorted((rows, columns))
    if 1 / 3 < width / height < 3:
        assert columns / rows == pytest.approx(width / height, rel=0.15)


@given(st.integers(0, 39), st.integers(0, 29), st.integers(1, 40), st.integers(1, 30))
def test_cover_counts_pixels(x, y, width, height):
    inside = np.zeros((30, 40))
    inside[y : y + height, x : x + width] = 1
    spans = np.array([[x / 40, y / 30, (x + width) / 40, (y + height) / 30]])
    expected = inside.reshape(3, 10, 4, 10).mean(axis=(1, 3)).ravel()
    assert cover((3, 4), spans)[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (2, 700), (2000, 1500)])
def test_photos_of_any_shape(tmp_path, size):
    found = extract(Job(paint(tmp_path / "photo.png", size=size), WHOLE, grid=True))
    assert np.isfinite(found.grid.patches).all()
    assert np.isfinite(found.looks["texture"]).all()


def test_a_photo_is_read_upright(tmp_path):
    upright = Image.open(paint(tmp_path / "a.png", [("red", (0, 0, 40, 20))], size=(120, 80)))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "b.png", exif=exif)
    a, b = (extract(Job(str(tmp_path / name), WHOLE, grid=True)) for name in ("a.png", "b.png"))
    assert np.array_equal(a.grid.patches, b.grid.patches)


def test_a_drawn_box_has_the_features_of_the_same_detection(features):
    boxes = features.dataset.detections
    for kind, width in {"colour": 768, "texture": 15, "components": 100}.items():
        stored = features.detections(kind, np.arange(len(boxes)))
        assert stored.shape == (14, width)
        assert np.isfinite(stored).all()
        assert features.boxes(kind, boxes.photo, boxes.xywh) == pytest.approx(stored, abs=1e-3)
        assert features.detections(kind, []).shape == (0, width)
    with pytest.raises(InputError, match="no 'backbone'"):
        features.photos("backbone", [0])


def test_boxes_of_one_colour_are_nearest_to_each_other(features):
    boxes = features.dataset.detections[:12]
    pooled = features.patches.pooled(boxes.photo, features.spans(boxes.photo, boxes.xywh))
    for vectors in (features.detections("colour", range(12)), pooled):
        distances = np.linalg.norm(vectors[:, None] - vectors, axis=-1) + 99 * np.eye(12)
        assert (boxes.label[distances.argmin(axis=1)] == boxes.label).all()


def test_quick_scores_equal_the_plain_product(features):
    patches, rows = features.patches, np.array([3, 0, 3, 7, 1, 2])
    weights = np.random.default_rng(0).normal(size=(len(patches.spread), 3)).astype(np.float32)
    for some in (weights, weights[:, 0]):
        assert patches.scores(rows, some) == pytest.approx(patches.vectors(rows) @ some, abs=1e-4)


def test_a_references_foreground_is_its_object(features):
    assert features.reference_labels == ("red", "blue")
    inside = features.reference_patches.cover([0], np.array([[0.3, 0.3, 0.7, 0.7]]))[0]
    for weights in features.foreground:
        assert weights @ inside / weights.sum() > 0.9
        assert weights @ inside / inside.sum() > 0.5
