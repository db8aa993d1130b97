"""Builds the page of `simcore import --report`: each layer and object, named and coloured by its role."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from simcore.formats.importers.roles import role_flag
from simcore.geometry.boxes import box_around, corners
from simcore.geometry.maths import Point
from simcore.geometry.polygons import signed_area
from simcore.model.character import Hero
from simcore.model.level import Level
from simcore.starter.features import Feature
from simcore.viewer import palette
from simcore.viewer.drawables import Polyline
from simcore.viewer.drawing import FilledShape, Viewport, printable
from simcore.viewer.html_page import page
from simcore.viewer.svg import svg_group

_COLOURS = {**palette.ROLES, "solid": palette.TERRAIN[0], "spawn": palette.HERO, "empty": palette.MOVER}
_WIDTH, _MIN_HEIGHT, _MAX_HEIGHT = 1160, 200, 620  # px. A long level keeps its height, and scrolls.
_MIN_WIDTH, _MAX_WIDTH = 340, 16_000
_BACKDROP = 0.2  # What is left out and covers this share of the picture is sky, or the like.
_MAX_THUMBNAILS = 60
_MAX_LABELS = 12  # Of one feature.
_LETTER = 7.5, 14.0  # About the size of a label's characters, in px.
_CODE = re.compile(r"`[\w.]+`|--role (?:'[^']*'|\S+)")
_STYLE = f"""<style>
body {{ max-width: {_WIDTH}px; box-sizing: content-box }}
code {{ color: {palette.INK}; user-select: all; display: inline-block }}
.warning {{ border-left: 3px solid {palette.INK}; padding: 2px 10px; color: inherit; margin: 8px 0 }}
.scroll svg {{ max-width: none; display: block; margin: auto }}
text {{ font: 12px system-ui, sans-serif; text-anchor: middle; paint-order: stroke; stroke-width: 3px;
       stroke: {palette.BACKGROUND}; fill: {palette.HERO} }}
.role {{ white-space: nowrap; margin-right: 12px }}
.role i {{ display: inline-block; width: 11px; height: 11px; margin-right: 5px }}
.layers {{ display: grid; gap: 8px 24px;
          grid-template-columns: repeat(auto-fill, minmax(min(340px, 100%), 1fr)) }}
.layers h3 {{ font-size: 15px; margin: 12px 0 4px }}
.layers svg {{ width: 100%; max-height: 200px }}
.layers p {{ margin: 4px 0; font-size: 14px }}
</style>"""


def import_report(title: str, level: Level, features: list[Feature], doubts: list[str]) -> str:
    """Returns the page: the warnings, the whole level, and then each layer by itself."""
    viewport = _viewport(features)
    roles = dict.fromkeys(feature.decision.role for feature in features)
    layers = dict.fromkeys(feature.layer for feature in features)
    hint = "The picture scrolls sideways." if viewport.size[0] > _WIDTH else ""
    sections = [
        f"{_STYLE}<h1>{_text(title)}</h1>",
        *(f'<p class="warning">{_with_flags(doubt)}</p>' for doubt in doubts),
        f"<p>{''.join(map(_swatch, roles))}{hint}</p>",
        f'<div class="scroll">{_overview(level, features, viewport)}</div>',
        '<h2>Layers</h2><div class="layers">',
        *(_card(name, features, viewport, number < _MAX_THUMBNAILS) for number, name in enumerate(layers)),
        "</div>",
    ]
    return page(_text(title), sections)


def _text(text: str) -> str:
    return escape(printable(text), quote=False)


def _with_flags(text: str) -> str:
    return _CODE.sub(lambda code: f"<code>{code[0].strip('`')}</code>", _text(text))


def _colour(role: str) -> str:
    return _COLOURS.get(role, palette.DYNAMIC[0])  # Any other role names a prefab.


def _swatch(role: str) -> str:
    colour = _colour(role)
    name = "left out" if role == "empty" else _text(role)
    return f'<span class="role"><i style="background:{colour}"></i>{name}</span>'


def _viewport(features: list[Feature]) -> Viewport:
    """Frames all but decoration, which may be far larger than the part that is played."""
    framed = [feature for feature in features if feature.decision.meaning != "decor"] or features
    x0, y0, x1, y1 = box_around([p for f in framed for box in f.boxes for p in corners(box)] or [(0.0, 0.0)])
    margin = 0.06 * max(min(x1 - x0, y1 - y0), 1.0)
    width, height = x1 - x0 + 2.0 * margin, y1 - y0 + 2.0 * margin
    scale = min(max((_WIDTH - 2) / width, _MIN_HEIGHT / height), _MAX_HEIGHT / height, _MAX_WIDTH / width)
    size = max(round(width * scale), _MIN_WIDTH), max(round(height * scale), _MIN_HEIGHT)
    return Viewport((x0 - margin, y0 - margin, x1 + margin, y1 + margin), size)


def _shape(feature: Feature, viewport: Viewport) -> FilledShape:
    role = feature.decision.role
    may_be_thin = feature.objects or role == "one_way"
    loops = [viewport.points(loop if signed_area(loop) > 0.0 else loop[::-1]) for loop in feature.loops]
    lines = [Polyline(viewport.points(line), 1.0) for line in feature.lines]
    lines += [Polyline([*loop, loop[0]], 0.75) for loop in loops if may_be_thin]
    opacity = 0.45 if role in ("empty", "zone", "no_draw", "spawn") else 1.0
    name = f"{feature.layer}: {feature.what}: {role}"
    return FilledShape(loops, lines, _colour(role), opacity, name)


def _is_backdrop(feature: Feature, viewport: Viewport) -> bool:
    x0, y0, x1, y1 = viewport.area
    is_large = sum(abs(signed_area(loop)) for loop in feature.loops) > _BACKDROP * (x1 - x0) * (y1 - y0)
    return feature.decision.meaning == "decor" or (feature.decision.role == "empty" and is_large)


def _overview(level: Level, features: list[Feature], viewport: Viewport) -> str:
    """Draws the level. A backdrop is only defined here, for its layer's own picture to use."""
    shown = dict.fromkeys(feature for feature in features if not _is_backdrop(feature, viewport))
    order = {"empty": 0, "zone": 1, "solid": 2}
    elements = []
    for number, feature in sorted(enumerate(features), key=lambda f: order.get(f[1].decision.role, 3)):
        element = f'<g id="f{number}">{svg_group(_shape(feature, viewport))}</g>'
        elements.append(element if feature in shown else f"<defs>{element}</defs>")
    solids = (number for number, feature in enumerate(features) if feature.decision.role == "solid")
    elements.append(f'<defs><g id="solids">{"".join(map(_use, solids))}</g></defs>')
    if start := level.hero_start():
        (x, y), (width, height) = start, (level.hero or Hero()).size
        box = viewport.points(corners((x - width / 2.0, y - height / 2.0, x + width / 2.0, y + height / 2.0)))
        elements.append(svg_group(FilledShape([box], [], palette.HERO, body="the hero")))
    width, height = viewport.size
    elements += _labels(shown, viewport)
    return (
        f'<svg width="{width}" height="{height}" role="img" aria-label="The level">{"".join(elements)}</svg>'
    )


def _use(number: int) -> str:
    return f'<use href="#f{number}"/>'


def _labels(features: Iterable[Feature], viewport: Viewport) -> Iterator[str]:
    """Yields names that do not overlap: one for each feature first, the rarest first, and then more."""
    named = sorted(features, key=lambda feature: feature.count)
    spots = [(feature, _label_spots(feature, viewport)) for feature in named]
    taken: list[tuple[float, float, float]] = []
    for number in range(_MAX_LABELS):
        for feature, (x, y) in ((f, found[number]) for f, found in spots if number < len(found)):
            name = feature.layer if feature.what in ("tile", "object") else feature.what.partition(" ")[2]
            name = name.replace("'", "")[:40]
            half = len(name) * _LETTER[0] / 2.0
            x, y = min(max(x, half), viewport.size[0] - half), max(y - 3.0, _LETTER[1])
            if not any(abs(x - at) < half + reach and abs(y - top) < _LETTER[1] for at, top, reach in taken):
                taken.append((x, y, half))
                yield f'<text x="{x:.0f}" y="{y:.0f}">{_text(name)}</text>'


def _label_spots(feature: Feature, viewport: Viewport) -> list[Point]:
    """Returns the tops of a feature's widest parts. Cells get one label, and objects one each."""
    boxes = sorted(feature.boxes, key=lambda box: box[0] - box[2])[: _MAX_LABELS if feature.objects else 1]
    return viewport.points(((x0 + x1) / 2.0, y1) for x0, _, x1, y1 in boxes)


def _card(layer: str, features: list[Feature], viewport: Viewport, with_picture: bool) -> str:
    own = [(number, feature) for number, feature in enumerate(features) if feature.layer == layer]
    drawn = '<use href="#solids" opacity="0.2"/>' + "".join(_use(number) for number, _ in own)
    picture = '<svg viewBox="0 0 {} {}">{}</svg>'.format(*viewport.size, drawn) if with_picture else ""
    rows = (
        f"<p>{_swatch(f.decision.role)}{_text(f.what)} ×{f.count:,}: {_text(_reason(f))}. {_flag(f)}</p>"
        for _, f in own
    )
    return f"<section><h3>{_text(layer)}</h3>{picture}{''.join(rows)}</section>"


def _flag(feature: Feature) -> str:
    """Returns the option that reverses the decision, unless it would change the rest of the layer too."""
    flag = role_flag(feature.key, "solid" if feature.decision.role == "empty" else "empty")
    return "" if feature.is_key_shared else f"<code>{_text(flag)}</code>"


def _reason(feature: Feature) -> str:
    return feature.decision.why if feature.decision.role == "empty" else f"by {feature.decision.why}"
