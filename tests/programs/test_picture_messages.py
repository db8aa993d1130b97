"""How a frame's items are sent and compared."""

import json
import random

from simcore.probe.picture.messages import Item, ListReader, ListWriter, Look, differences, draws_alike


def tile(number, x, y, name="tiles.png", by="main.py:draw"):
    return Item(Look("image", name, ("1a2b",), (("crop", 16 * number, 0, 16, 16),), 16, 16), x, y, by)


def test_any_frames_are_read_as_they_were_written():
    chance, writer, reader, items = random.Random(1), ListWriter(), ListReader(), []
    for _ in range(300):
        shift = chance.randint(-2, 2)
        items = [item._replace(x=item.x + shift) for item in items if chance.random() < 0.9]
        for _ in range(chance.randint(0, 3)):
            new = tile(chance.randrange(30), chance.randrange(9), chance.randrange(9), by=chance.choice("ab"))
            items.insert(chance.randint(0, len(items)), new)
        assert reader.read(json.loads(json.dumps(writer.write(items)))) == items


def test_a_level_that_scrolls_under_a_hero_takes_two_pieces():
    def frame(camera):
        return [
            *(tile(x * y % 5, 16 * x - camera, 16 * y) for x in range(40) for y in range(30)),
            tile(9, 5, 5),
        ]

    writer = ListWriter()
    writer.write(frame(0))
    assert writer.write(frame(3)) == {"drawn": [[0, 1200, -3, 0], [1200, 1, 0, 0]]}
    assert writer.write(frame(3)) == {}


def test_order_counts_only_between_items_that_overlap():
    a, b, apart = tile(0, 0, 0), tile(1, 15, 15), tile(2, 31, 0)
    assert differences([a, b, apart], [apart, a, tile(1, 15, 15, "renamed.png", "moved")]) == ([], [])
    assert differences([a, b, apart], [b, a, apart]) == ([b], [a])
    assert differences([a, b], [a, apart]) == ([b], [apart])


def test_only_a_font_that_both_runs_used_tells_machines_apart():
    assert draws_alike({"blitter": "1", "font arial": "2"}, {"blitter": "1", "font times": "3"})
    assert not draws_alike({"blitter": "1", "font arial": "2"}, {"blitter": "1", "font arial": "3"})
