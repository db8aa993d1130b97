"""The portable maths and the convex geometry, against the standard library and shapely."""

import math
import random

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from simcore.geometry.boxes import BoxIndex, boxes_meet
from simcore.geometry.convex import cast_disc, convex, gap, thickness
from simcore.geometry.hull import hull
from simcore.geometry.mass import mass_of
from simcore.geometry.maths import heading, sincos, sincos_degrees
from simcore.geometry.polygons import convex_parts, normalised, self_contact

seeded = settings(derandomize=True, max_examples=300, database=None, deadline=None)


@seeded
@given(st.floats(-1e6, 1e6))
def test_sine_and_cosine(angle):
    assert sincos(angle) == approx((math.sin(angle), math.cos(angle)), abs=4e-16, rel=0)


def test_right_angles_are_exact():
    assert [sincos_degrees(d) for d in (0, 90, -180, 630)] == [(0, 1), (1, 0), (0, -1), (-1, 0)]
    assert [heading(*v) for v in ((1, 0), (1, 1), (0, 1), (-1, 0), (-1, -0.0), (0, -1), (0, 0))] == [
        *(0, 45, 90, 180, 180, -90, 0)
    ]


@seeded
@given(st.integers(-999, 999), st.integers(-999, 999))
def test_heading(x, y):
    assert heading(x, y) == approx(math.degrees(math.atan2(y, x)), abs=1e-12)


def random_piece(draw):
    x, y = draw.uniform(-20, 20), draw.uniform(-20, 20)
    core = hull((x + draw.randint(-9, 9), y + draw.randint(-9, 9)) for _ in range(draw.choice([1, 2, 3, 6])))
    piece = convex(core, draw.uniform(0.5, 5) if len(core) < 3 else 0)
    return piece, shapely.MultiPoint(core).convex_hull


def test_the_gap_between_pieces():
    draw = random.Random(0)
    for _ in range(2000):
        (first, a), (second, b) = random_piece(draw), random_piece(draw)
        if a.distance(b) > 1e-9:
            assert gap(first, second) == approx(a.distance(b) - first.radius - second.radius, abs=1e-9)
        else:
            assert gap(first, second) <= 1e-9


def test_a_cast_disc_stops_where_it_first_touches():
    draw, hits = random.Random(1), 0
    for _ in range(2000):
        (piece, core), radius = random_piece(draw), draw.uniform(0.5, 6)
        way = shapely.LineString([(draw.uniform(-50, 50), draw.uniform(-50, 50)) for _ in range(2)])
        share, reach = cast_disc(*way.coords, radius, piece), radius + piece.radius
        if share is None:
            assert way.distance(core) > reach - 1e-6
        elif share == 0:
            assert shapely.Point(way.coords[0]).distance(core) <= reach
        else:
            hits += 1
            travelled = shapely.LineString([way.coords[0], way.interpolate(share, normalized=True)])
            assert (
                travelled.distance(core) == approx(reach) == shapely.Point(travelled.coords[1]).distance(core)
            )
    assert hits > 300


def test_polygons_divide_into_convex_parts_of_the_same_area_and_centre():
    draw, concave = random.Random(2), 0
    for _ in range(6000):
        loop = normalised([(draw.randint(0, 6), draw.randint(0, 6)) for _ in range(draw.randint(4, 8))])
        if len(loop) < 4:
            continue
        shape = shapely.Polygon(loop)
        assert (self_contact(loop) is None) == shape.is_valid
        if shape.is_valid:
            parts = convex_parts(loop)
            concave += len(parts) > 1
            assert all(shapely.Polygon(part).convex_hull.area == shapely.Polygon(part).area for part in parts)
            assert shapely.union_all([shapely.Polygon(part) for part in parts]).equals(shape)
            area, centre, _ = mass_of(convex(part) for part in parts)
            assert (area, *centre) == approx((shape.area, shape.centroid.x, shape.centroid.y))
    assert concave > 300


@pytest.mark.parametrize(
    ("piece", "inertia", "narrowest"),
    [
        (convex([(5, 5)], 3), math.pi * 3**4 / 2, 6),
        (convex([(1, 1), (9, 1), (9, 4), (1, 4)]), 24 * (64 + 9) / 12, 3),
        (convex([(0, 0), (4, 0), (0, 3)]), 6 * (16 + 9) / 18, 2.4),
    ],
)
def test_inertia_and_thickness(piece, inertia, narrowest):
    assert (mass_of([piece]).inertia, thickness(piece)) == approx((inertia, narrowest))


def test_the_box_index_finds_what_a_search_of_all_would():
    draw = random.Random(3)

    def random_box():
        x, y = draw.uniform(-500, 500), draw.uniform(-500, 500)
        return x, y, x + draw.choice([0, 0.1, 16, 64, 5000]), y + draw.choice([0, 0.1, 16, 64, 5000])

    boxes = [random_box() for _ in range(400)]
    index = BoxIndex((box, number) for number, box in enumerate(boxes))
    for query in (random_box() for _ in range(300)):
        assert index.near(query) == [number for number, box in enumerate(boxes) if boxes_meet(box, query)]
