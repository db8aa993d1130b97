"""Tiled's JSON format, from 1.0 on. An XML file is put into the same form first."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from simcore.formats.importers.records import CellSize, Integer, Keyword, Length, Number, Record, Vector

CLASS_KEY = "<class>"


def _by_name(properties: Any) -> Any:
    """Returns properties as a table, as before Tiled 1.2. A value of a class keeps the class's name."""
    if not isinstance(properties, list) or not all(isinstance(item, dict) for item in properties):
        return properties
    table = {}
    for item in ({key.lower(): value for key, value in item.items()} for item in properties):
        value, kind = item.get("value"), item.get("propertytype")
        table[str(item.get("name"))] = {**value, CLASS_KEY: kind} if isinstance(value, dict) else value
    return table


Properties = Annotated[dict[str, Any], BeforeValidator(_by_name)]


class _Classed(Record):
    class_: str = ""  # Tiled 1.9 calls `type` this.
    properties: Properties = {}


class _Pictured(Record):
    """The image of a tileset, a tile or an image layer."""

    image: str = ""
    imagewidth: Number = 0.0
    imageheight: Number = 0.0
    transparentcolor: str = ""


class Object(_Classed):
    id: int = 0
    name: str = ""
    type: str = ""
    template: str = ""
    gid: Annotated[int, Field(ge=0, lt=1 << 32)] = 0
    x: Number = 0.0
    y: Number = 0.0
    width: Number = 0.0
    height: Number = 0.0
    rotation: Number = 0.0
    visible: bool = True
    ellipse: bool = False
    capsule: bool = False
    point: bool = False
    polygon: list[Vector] | None = None
    polyline: list[Vector] | None = None
    text: Any = None


class Chunk(Record):
    x: Integer = 0
    y: Integer = 0
    width: Length = 0
    height: Length = 0
    data: Any = None


class Layer(_Classed, Chunk, _Pictured):
    type: Keyword = "objectgroup"
    name: str = ""
    visible: bool = True
    opacity: Number = 1.0
    draworder: Keyword = "topdown"
    offsetx: Number = 0.0
    offsety: Number = 0.0
    parallaxx: Number = 1.0
    parallaxy: Number = 1.0
    encoding: Keyword = ""
    compression: Keyword = ""
    chunks: list[Chunk] | None = None
    objects: list[Object] = []
    layers: list["Layer"] = []


class Tile(_Classed, _Pictured):
    id: int
    type: str = ""
    x: Number = 0.0  # These four are of the part of its image that it shows.
    y: Number = 0.0
    width: Number = 0.0
    height: Number = 0.0
    objectgroup: Layer | None = None


def _listed(tiles: Any) -> Any:
    """Returns tiles as a list. Before Tiled 1.2 they are a table, by id."""
    if isinstance(tiles, dict):
        return [{**tile, "id": key} if isinstance(tile, dict) else tile for key, tile in tiles.items()]
    return tiles


class Tileset(_Pictured):
    firstgid: Annotated[int, Field(ge=1)] = 1
    source: str = ""
    name: str = ""
    tilewidth: Number = 0.0
    tileheight: Number = 0.0
    margin: Integer = 0
    spacing: Integer = 0
    columns: Integer = 0
    tileoffset: Vector = Field(default_factory=Vector)
    objectalignment: Keyword = ""
    tilerendersize: Keyword = ""
    fillmode: Keyword = ""
    tiles: Annotated[list[Tile], BeforeValidator(_listed)] = []
    tileproperties: dict[int, Properties] = {}


class Template(Record):
    object: Object
    tileset: Tileset | None = None


class Map(Record):
    orientation: Keyword = "orthogonal"
    width: Length
    height: Length
    tilewidth: CellSize
    tileheight: CellSize
    tilesets: list[Tileset] = []
    layers: list[Layer] = []


class PropertyType(Record):
    name: str = ""
    members: Properties = {}
    use_as: list[Keyword] | None = None


class Project(Record):
    property_types: list[PropertyType] = []
