"""Merged outlines, against counted corners and against shapely's union."""

import itertools
import random

import pytest
import shapely
from pytest import approx

import simcore
from engine.test_hero_properties import solid_tiles
from simcore.engine.outlines import merged_outlines
from support.heroes import tiles
from support.scenarios import box
from support.transforms import in_every_view


def outlines(level, view=None):
    level = view.scenario(level).level if view else simcore.Level.model_validate(level)
    return [region for _, region in merged_outlines(level)]


def polygon(region):
    return shapely.Polygon(region.outer, region.holes)


def cells(rows, marked, size=16):
    return shapely.union_all(
        [
            shapely.box(size * x, size * y, size * (x + 1), size * (y + 1))
            for y, row in enumerate(reversed(rows))
            for x, character in enumerate(row)
            if character in marked
        ]
    )


def assert_same(regions, union):
    """The same regions, holes and corners, with valid loops that run the right way."""
    expected = [part.simplify(0) for part in shapely.get_parts(union) if not part.is_empty]
    assert len(regions) == len(expected)
    for region in regions:
        found = polygon(region)
        assert found.is_valid and found.exterior.is_ccw and not any(hole.is_ccw for hole in found.interiors)
        (match,) = [part for part in expected if part.contains(found.representative_point())]
        assert found.equals(match)
        assert len(found.interiors) == len(match.interiors)
        for loop in (region.outer, *region.holes):
            assert len(set(loop)) == len(loop)
            corners = zip(loop, loop[1:] + loop[:1], loop[2:] + loop[:2], strict=True)
            assert all(shapely.Polygon(corner).area > 0 for corner in corners)


@in_every_view
@pytest.mark.parametrize(
    ("picture", "expected"),
    [
        ("#", [(256, 4, 0)]),
        ("#.#|###", [(1280, 8, 0)]),
        ("###|#.#|###", [(2048, 4, 1)]),
        ("#####|#...#|#.#.#|#...#|#####", [(256, 4, 0), (4096, 4, 1)]),
        ("###|#.#|##.", [(1792, 6, 1)]),
        ("#.|.#", [(256, 4, 0), (256, 4, 0)]),
        ("../\\..|./##\\.|/####\\", [(2304, 3, 0)]),
    ],
)
def test_cells_that_share_an_edge_form_one_region(view, picture, expected):
    regions = outlines({"tiles": tiles(picture)}, view)
    assert sorted((polygon(r).area / view.scale**2, len(r.outer), len(r.holes)) for r in regions) == expected


@pytest.mark.slow
def test_every_grid_of_three_by_three():
    for marks in itertools.product("#.", repeat=9):
        rows = ["".join(marks[n : n + 3]) for n in (0, 3, 6)]
        regions = outlines({"tiles": {"size": 16, "rows": rows}})
        assert_same(regions, cells(rows, "#"))
        for number, mark in enumerate(marks):
            centre = shapely.Point(8 + 16 * (number % 3), 40 - 16 * (number // 3))
            assert any(polygon(region).contains(centre) for region in regions) == (mark == "#")


@pytest.mark.parametrize("seed", range(10))
def test_tags_layers_and_bodies_merge_into_the_same_outlines(seed):
    draw = random.Random(seed)
    rows = ["".join(draw.choices("#Bab...", k=14)) for _ in range(14)]
    blocks = [
        box(f"b{x}-{y}", 16 * x, 16 * y, 16 * x + 16, 16 * y + 16)
        for y, row in enumerate(reversed(rows))
        for x, character in enumerate(row)
        if character == "b"
    ]
    first = {"size": 16, "rows": rows, "legend": {"B": {"tags": ["button"]}, "a": "empty", "b": "empty"}}
    second = {"size": 16, "rows": rows, "legend": {"B": "solid", "a": "solid", "#": "empty", "b": "empty"}}
    assert_same(outlines({"tiles": [first, second], "bodies": blocks}), cells(rows, "#Bab"))


@pytest.mark.parametrize("seed", range(60))
def test_slopes_whose_tips_rest_on_edges_give_valid_loops(seed):
    draw = random.Random(seed)
    rows = ["".join(draw.choices("###/\\..", k=7)) for _ in range(7)]
    assert_same(outlines({"tiles": {"size": 16, "rows": rows}}), solid_tiles(rows))


@pytest.mark.parametrize("seed", range(40))
def test_overlapping_polygons_merge_as_shapely_merges_them(seed):
    draw, shapes = random.Random(seed), []
    while len(shapes) < 12:  # Whole numbers make shared corners and edges common.
        x, y, number = draw.randint(0, 12), draw.randint(0, 12), draw.choice([draw.randint, draw.uniform])
        shape = shapely.Polygon([(x + number(0, 8), y + number(0, 8)) for _ in range(draw.randint(3, 6))])
        if shape.is_valid and shape.area > 1:
            shapes.append(shape)
    regions = outlines({"bodies": [{"shape": {"polygon": list(s.exterior.coords)}} for s in shapes]})
    found = shapely.union_all([shapely.make_valid(polygon(region)) for region in regions])
    assert found.symmetric_difference(shapely.union_all(shapes)).area < 1e-3
    assert sum(polygon(region).area for region in regions) == approx(found.area)


def test_sizes_that_do_not_add_up_exactly_leave_no_crack():
    (region,) = outlines(
        {"tiles": {"size": [0.1, 1 / 3], "rows": ["../", "./#", "/##"], "origin": [0.7, 1e6]}}
    )
    assert [value for point in region.outer for value in point] == approx(
        [0.7, 1e6, 1, 1e6, 1, 1e6 + 1], abs=1e-6
    )


def test_each_role_has_its_own_regions_and_what_moves_has_none():
    bodies = [
        box("lift", 0, 50, 9, 59, spin=1),
        {"shape": {"circle": 20}, "position": [0, 99], "role": "zone"},
    ]
    found = merged_outlines(simcore.Level.model_validate({"tiles": tiles("#==^@"), "bodies": bodies}))
    areas = {role: polygon(region).area for role, region in found}
    assert areas == approx({"solid": 256, "one_way": 512, "hazard": 256, "zone": 1256.6}, rel=0.002)


def test_a_very_long_row_is_one_rectangle():
    (region,) = outlines({"tiles": {"size": 16, "rows": ["#B" * 5000], "legend": {"B": {"tags": ["b"]}}}})
    assert region.outer == [(0, 0), (160_000, 0), (160_000, 16), (0, 16)]


@pytest.mark.release
def test_a_maze_of_a_million_cells_is_one_region():
    draw, side = random.Random(0), 1000
    grid = [["#" if x % 2 == y % 2 == 0 else "." for x in range(side)] for y in range(side)]
    for y, x in itertools.product(range(0, side, 2), repeat=2):  # Each post joins the one above or before.
        if y and (not x or draw.random() < 0.5):
            grid[y - 1][x] = "#"
        elif x:
            grid[y][x - 1] = "#"
    (region,) = outlines({"tiles": {"size": 1, "rows": ["".join(row) for row in grid]}})
    assert (polygon(region).area, region.holes) == (2 * 500 * 500 - 1, [])


@pytest.mark.slow
def test_a_stack_of_copies_has_the_outline_of_one():
    bodies = [{"shape": {"polygon": [[0, 0], [64, 0], [0, 64]]}}] * 3000
    (region,) = outlines({"bodies": bodies, "tiles": [tiles("####", y=0)] * 2})
    assert polygon(region).equals(shapely.Polygon([(0, 0), (64, 0), (64, 16), (48, 16), (0, 64)]))
