import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from skimage.morphology import convex_hull_image

from qseg_bench.imaging import boxes
from qseg_bench.imaging.morphology import binary, components
from qseg_bench.imaging.morphology.hull import hull


@st.composite
def masks(draw, axes=(2, 3)):
    shape = [draw(st.integers(1, 11)) for _ in range(draw(st.sampled_from(axes)))]
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    return rng.random(shape) < draw(st.sampled_from([0, 0.05, 0.4, 0.6, 0.85, 1]))


@given(masks())
def test_components_agree_with_scipy(mask):
    expected, count = ndimage.label(mask)
    parts = components.Components(mask)
    numbers = np.arange(1, count + 1)
    image = np.arange(mask.size, dtype=np.float32).reshape(mask.shape)
    assert np.array_equal(parts.paint(numbers), expected)
    assert np.array_equal(parts.sizes, np.bincount(expected.ravel())[1:])
    inner = expected[(slice(1, -1),) * mask.ndim]
    assert np.array_equal(
        parts.at_border(), parts.sizes > np.bincount(inner.ravel(), None, count + 1)[1:]
    )
    assert np.array_equal(parts.sums(image), ndimage.sum_labels(image, expected, numbers))


@given(masks())
def test_hole_filling_agrees_with_scipy(mask):
    assert np.array_equal(components.fill_holes(mask), ndimage.binary_fill_holes(mask))


@given(masks(axes=[3]))
def test_by_slice_treats_each_slice_alone(mask):
    filled = components.fill_holes(mask, by_slice=True)
    assert np.array_equal(filled, [ndimage.binary_fill_holes(plane) for plane in mask])
    assert np.array_equal(binary.dilate(mask, 2), [binary.dilate(p, 2) for p in mask])


@given(masks(), st.sampled_from([0, 1, 1.5, 3, 40]), st.sampled_from([(1, 1, 1), (2.5, 0.5, 0.75)]))
def test_dilation_and_erosion_are_thresholds_of_the_distance(mask, radius, spacing):
    spacing = spacing[-mask.ndim :]

    def near(target):
        return target.any() & (ndimage.distance_transform_edt(~target, spacing) <= radius)

    assert np.array_equal(binary.dilate(mask, radius, spacing), near(mask))
    assert np.array_equal(binary.erode(mask, radius, spacing), ~near(~mask))
    assert np.array_equal(binary.opening(mask, radius, spacing), near(~near(~mask)))
    assert np.array_equal(binary.closing(mask, radius, spacing), ~near(~near(mask)))


@given(st.integers(0, 999), st.sampled_from([1, 2.4, 3]))
def test_grey_morphology_is_scipys(seed, radius):
    image = np.random.default_rng(seed).random((9, 12)).astype(np.float32)
    disk = np.hypot(*np.mgrid[-3:4, -3:4]) <= radius
    expected = ndimage.grey_erosion(image, footprint=disk, mode="constant", cval=np.inf)
    assert np.array_equal(binary.erode(image, radius), expected)
    assert np.array_equal(binary.dilate(-image, radius), -expected)


@given(masks())
def test_bounding_box_agrees_with_scipy(mask):
    found = ndimage.find_objects(mask.astype(int)) or [tuple(slice(0, n) for n in mask.shape)]
    box = boxes.bounding_box(mask)
    assert box == found[0]
    assert np.array_equal(boxes.embed(mask[box], box, mask.shape), mask)


def test_largest_components():
    mask = np.array([[1, 0, 1, 1, 1, 0, 1, 1]], bool)
    assert components.largest_components(mask, 2).tolist() == [[0, 0, 1, 1, 1, 0, 1, 1]]


@pytest.mark.parametrize("density", [0.005, 0.02, 0.2])
def test_the_hull_is_scikit_images(density):
    for mask in np.random.default_rng(0).random((40, 23, 31)) < density:
        assert np.array_equal(hull(mask), convex_hull_image(mask) if mask.any() else mask)
