"""Both papers' pre-processing and features, on shapes whose answers can be worked out by hand."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

from sigedge.errors import NoSignatureError
from sigedge.evaluation.methods.attributes import angular_distances, global_attributes
from sigedge.evaluation.methods.catalogue import attributes, geometry
from sigedge.evaluation.methods.geometric_features import geometric_features
from sigedge.evaluation.methods.skeleton import (
    count_neighbours,
    identification_skeleton,
    resize_skeleton,
    skeletonise,
    verification_skeleton,
)
from sigedge.imaging.ink import Ink


def drawn(width, height, *lines, pen=1):
    page = np.zeros((height, width), np.uint8)
    cv2.polylines(page, [np.array(line) for line in lines], False, 1, pen)
    return page > 0


def ink_of(mask):
    return Ink(mask.astype(np.uint8) * 255, pen_width=3, line_length=100)


def topology(mask):
    return ndimage.label(mask, np.ones((3, 3)))[1], ndimage.label(~np.pad(mask, 1))[1] - 1


PLUS = drawn(101, 61, [(0, 30), (100, 30)], [(50, 0), (50, 60)])
TEE = drawn(100, 51, [(0, 0), (99, 0)], [(20, 0), (20, 50)])
RISING = drawn(100, 100, [(0, 99), (99, 0)])
DIAMOND = drawn(101, 101, [(50, 0), (100, 50), (50, 100), (0, 50), (50, 0)])


def test_a_thick_bar_thins_to_its_middle_row():
    bar = np.zeros((11, 40), bool)
    bar[2:9, 2:38] = True
    rows, columns = np.nonzero(skeletonise(bar))
    assert set(rows) == {5}
    assert list(columns) == list(range(5, 35))


@pytest.mark.parametrize("seed", range(5))
def test_thinning_keeps_every_component_and_loop(seed):
    blobs = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(80, 120)), 2.5) > 0
    skeleton = skeletonise(blobs)
    assert topology(skeleton) == topology(blobs)
    assert not (skeleton & ~blobs).any()
    assert not ndimage.binary_erosion(skeleton, np.ones((2, 3))).any()


@pytest.mark.parametrize("size", [(400, 20), (25, 400), (30, 30), (300, 300)])
def test_a_resized_skeleton_stays_one_thin_loop(size):
    resized = resize_skeleton(DIAMOND, *size)
    assert resized.shape == size[::-1]
    assert topology(resized) == (1, 1)
    assert np.median(count_neighbours(resized)[resized]) == 2


@pytest.mark.parametrize("skeleton_of", [identification_skeleton, verification_skeleton])
def test_specks_and_pinholes_leave_no_trace(skeleton_of):
    clean = drawn(260, 160, [(30, 30), (230, 130)], pen=7)
    noisy = clean.copy()
    noisy[5, 250], noisy[80, 130] = True, False
    assert np.array_equal(skeleton_of(ink_of(noisy)), skeleton_of(ink_of(clean)))
    with pytest.raises(NoSignatureError):
        skeleton_of(ink_of(noisy & ~clean))


@pytest.mark.parametrize("scale", [1, 3])
def test_the_first_papers_skeleton_has_one_size_at_any_distance(scale):
    corner = scale * np.array([(5, 5), (5, 105), (205, 105)])
    skeleton = identification_skeleton(ink_of(drawn(211 * scale, 111 * scale, corner, pen=3 * scale)))
    assert skeleton.shape == pytest.approx((200, 400), abs=4)


def test_global_attributes_of_a_plus():
    assert global_attributes(PLUS)._asdict() == pytest.approx(
        {
            "signature_height": 61,
            "pure_width": 101,
            "image_area": 161,
            "vertical_centre": 0.5,
            "horizontal_centre": 0.5,
            "global_slant": 0,
            "local_slant": 0,
            "mean_slant": 0,
            "top_heaviness": 30 / 161,
            "baseline_shift": 0,
            "horizontal_dispersion": np.sqrt(2 * sum(x * x for x in range(51)) / 161) / 101,
            "edge_points": 4,
            "cross_points": 1,
            "closed_loops": 0,
            "mean_ascender_height": 30 / 101 / 61,
            "mean_descender_depth": 30 / 101 / 61,
            "interior_to_exterior_ratio": 0,
            "significant_components": 1,
            "reduced_components": 1,
            "maximum_vertical_projection": 61,
            "maximum_horizontal_projection": 101,
            "vertical_projection_peaks": 1,
            "horizontal_projection_peaks": 1,
        },
        abs=1e-4,
    )


def test_global_attributes_tell_top_from_bottom_and_left_from_right():
    found = global_attributes(TEE)
    centre_row = sum(range(51)) / 150
    assert found.vertical_centre == pytest.approx((centre_row + 0.5) / 51)
    assert found.horizontal_centre == pytest.approx(((4950 + 20 * 50) / 150 + 0.5) / 100)
    assert found.top_heaviness == pytest.approx(124 / 150)
    assert found.mean_ascender_height == pytest.approx(centre_row / 51)
    assert found.mean_descender_depth == pytest.approx((50 - centre_row) / 51)
    assert found.baseline_shift == pytest.approx(sum(range(51)) / 100 / 51)


@pytest.mark.parametrize("sign", [1, -1])
def test_slants_are_positive_for_a_stroke_that_rises_to_the_right(sign):
    found = global_attributes(drawn(101, 174, [(0, 173), (100, 0)])[:, ::sign])
    assert found.global_slant == pytest.approx(sign * 60, abs=0.5)
    assert found.local_slant == pytest.approx(sign * 30)
    assert found.mean_slant == pytest.approx(sign * 30, abs=2)


def test_a_diamond_is_one_loop_that_encloses_about_half_its_box():
    found = global_attributes(DIAMOND)
    assert (found.closed_loops, found.edge_points, found.cross_points) == (1, 0, 0)
    assert found.interior_to_exterior_ratio == pytest.approx(4901 / 5100)


def test_components_are_counted_by_size_and_by_nearness():
    bars = [[(x, 0), (x, 99)] for x in (0, 4, 60)]
    found = global_attributes(drawn(121, 100, *bars, [(120, 50), (120, 52)], [(90, 50), (90, 52)]))
    assert (found.significant_components, found.reduced_components) == (3, 4)
    assert (found.pure_width, found.vertical_projection_peaks) == (5, 4)


def test_angular_distances_of_four_known_parts():
    page = np.zeros((100, 400), bool)
    page[40 - 10, 30 + 20] = page[40 + 10, 30 - 20] = True  # either side of (30, 40), at 27° and 207°
    page[9, 249] = True
    page[50, 300:400] = True
    found = angular_distances(page)
    reaches, offsets = found[:32].reshape(4, 8), found[32:].reshape(4, 2)
    assert reaches[0] == pytest.approx([np.hypot(20, 10), 0, 0, 0, np.hypot(20, 10), 0, 0, 0])
    assert not reaches[1:3].any()
    assert reaches[3] == pytest.approx([49.5, 0, 0, 0, 49.5, 0, 0, 0])
    assert offsets[0] == pytest.approx([np.hypot(19.5, 9.5), np.degrees(np.arctan2(9.5, -19.5))])
    assert offsets[1:] == pytest.approx(np.array([[0, 0], [40.5, 90.7], [0.5, -90]]), abs=0.01)


def test_geometric_features_of_a_rising_diagonal():
    assert geometric_features(RISING)._asdict() == pytest.approx(
        {
            "aspect_ratio": 1,
            "off_diagonal_slope": -1,
            "maximum_pure_height": 1,
            "maximum_pure_width": 1,
            "normalised_area": 0.01,
            "centre_column": 50.5,
            "centre_row": 50.5,
            "slope_between_halves": -1,
            "baseline_shift": 25.5 / 50.5 - 75.5 / 50.5,
            "cross_points": 0,
            "slope_of_column_centres": -1,
            "normalised_height": 0.01,
        }
    )


def test_pure_height_skips_gaps_and_actual_height_spans_them():
    found = geometric_features(drawn(80, 40, [(0, 0), (79, 0)], [(10, 39), (29, 39)]))
    assert (found.maximum_pure_height, found.maximum_pure_width) == (2, 80)
    assert (found.normalised_height, found.aspect_ratio, found.off_diagonal_slope) == (0.5, 2, -0.5)


def test_the_second_paper_counts_every_pixel_with_three_neighbours():
    assert geometric_features(PLUS).cross_points == 5


@pytest.mark.parametrize("shape", [(1, 300), (300, 1), (3, 3), (60, 60)])
def test_solid_blocks_and_bare_lines_give_finite_features(shape):
    ink = ink_of(np.ones(shape, bool))
    assert np.isfinite(attributes(ink)).sum() == 63
    assert np.isfinite(geometry(ink)).sum() == 12
