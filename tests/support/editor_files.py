"""Small files as other editors save them, and the geometry that comes of them."""

import json

import shapely

import simcore
from simcore.engine.outlines import merged_outlines
from simcore.formats.scenarios import import_options, open_level


def write(folder, name, content):
    file = folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return file


def area_of(level, *roles):
    """All that has one of these roles and does not move, as one shapely geometry."""
    wanted = roles or ("solid",)
    return shapely.union_all(
        [shapely.Polygon(*region) for role, region in merged_outlines(level) if role in wanted]
    )


def same(first, second, within=1e-3):
    return first.symmetric_difference(second).area <= within


def report_of(file, roles=None, name=None, legend=None):
    return open_level(file, import_options(name, roles, legend)).loader.imported.report


def sourced(file, **changes):
    """The level of a scenario that names this file, with changes laid over it."""
    return simcore.load_scenario(
        write(file.parent, "x.sim.json", {"level": {"source": file.name, **changes}})
    ).level


def by_id(level):
    return {body.id: body for body in level.bodies}


def properties(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def tile_layer(name, rows, **others):
    data = [gid for row in rows for gid in row]
    return {
        "type": "tilelayer",
        "name": name,
        "width": len(rows[0]),
        "height": len(rows),
        "data": data,
        **others,
    }


def object_layer(name, *objects, **others):
    numbered = [{"id": number, **item} for number, item in enumerate(objects, 1)]
    return {"type": "objectgroup", "name": name, "objects": numbered, **others}


def rect(x, y, width, height, **others):
    return {"x": x, "y": y, "width": width, "height": height, **others}


def xy(x, y):
    return {"x": x, "y": y}


def points(*pairs):
    return [xy(*pair) for pair in pairs]


def shaped(number, *objects, **others):
    return {"id": number, "objectgroup": {"objects": list(objects)}, **others}


def tiled(*layers, size=(4, 4), cell=16, tiles=(), tileset=None, **others):
    own = {"firstgid": 1, "tilewidth": cell, "tileheight": cell, "tiles": list(tiles), **(tileset or {})}
    return {
        "orientation": "orthogonal", "width": size[0], "height": size[1],
        "tilewidth": cell, "tileheight": cell, "tilesets": [own], "layers": list(layers), **others,
    }  # fmt: skip


def tmx(body, size=(2, 2), tileset='<tileset firstgid="1" tilewidth="16" tileheight="16"/>', prologue=""):
    sizes = f'width="{size[0]}" height="{size[1]}" tilewidth="16" tileheight="16"'
    return f'<?xml version="1.0"?>\n{prologue}<map {sizes}>\n{tileset}\n{body}\n</map>\n'
