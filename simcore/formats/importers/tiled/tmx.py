"""Converts Tiled's XML files (maps, tilesets and templates) to the form of its JSON ones."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from simcore.errors import ScenarioError
from simcore.files import read_text
from simcore.formats.documents import in_file, is_xml, parse_document
from simcore.formats.importers.shapes import Data
from simcore.formats.importers.tiled.schema import CLASS_KEY
from simcore.formats.xml_parser import parse_xml

_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_NUMBERS = {"int": int, "float": float}


def read_part(file: Path, kind: str) -> Any:
    """Reads a tileset or template file, in either format."""
    text = read_text(file)
    with in_file(file):
        return from_xml(text, kind) if is_xml(text) else parse_document(text, ".json")


def from_xml(text: str, kind: str) -> Data:
    root = parse_xml(text)
    if root.tag != kind:
        raise ScenarioError(f"holds a <{root.tag}>, not a Tiled {kind}")
    return _table(root)


def _table(element: Element) -> Data:
    table: Data = dict(element.attrib)
    for child in element:
        if child.tag == "properties":
            table["properties"] = _properties(child)
        elif element.tag == "template" or (element.tag, child.tag) == ("tile", "objectgroup"):
            table[child.tag] = _table(child)
        elif child.tag in _LAYERS:
            _append(table, "layers", {**_table(child), "type": _LAYERS[child.tag]})
        elif child.tag in ("tileset", "tile", "object"):
            _append(table, f"{child.tag}s", _table(child))
        elif child.tag == "data":
            table |= _cells(child)
        elif child.tag == "image":
            table |= {"image": child.get("source"), "transparentcolor": child.get("trans")}
            table |= {"imagewidth": child.get("width"), "imageheight": child.get("height")}
        elif child.tag in ("polygon", "polyline"):
            points = (point.partition(",") for point in child.get("points", "").split())
            table[child.tag] = [{"x": x, "y": y} for x, _, y in points]
        elif child.tag in ("ellipse", "capsule", "point", "text"):
            table[child.tag] = True
        elif child.tag == "tileoffset":
            table[child.tag] = dict(child.attrib)
    return table


def _append(table: Data, key: str, item: Data) -> None:
    if not isinstance(table.get(key), list):
        table[key] = []
    table[key].append(item)


def _properties(element: Element) -> Data:
    found: Data = {}
    for item in element.iterfind("property"):
        text, kind, members = (
            item.get("value", item.text or ""),
            item.get("type", ""),
            item.find("properties"),
        )
        value: Any = text.lower() == "true" if kind == "bool" else text
        if kind in _NUMBERS:
            try:
                value = _NUMBERS[kind](text)
            except ValueError:
                raise ScenarioError(f"property {item.get('name')!r}: {text!r} is not a number") from None
        if kind == "class" or members is not None:
            value = {**({} if members is None else _properties(members)), CLASS_KEY: item.get("propertytype")}
        found[item.get("name", "")] = value
    return found


def _cells(element: Element) -> Data:
    def content(holder: Element) -> Any:
        if element.get("encoding"):
            return holder.text or ""
        return ",".join(tile.get("gid", "0") for tile in holder.iterfind("tile"))

    table: Data = {"encoding": element.get("encoding") or "csv", "compression": element.get("compression")}
    chunks = [{**chunk.attrib, "data": content(chunk)} for chunk in element.iterfind("chunk")]
    if chunks or not content(element).strip():  # An infinite map's empty layer has no chunk at all.
        return {**table, "chunks": chunks}
    return {**table, "data": content(element)}
