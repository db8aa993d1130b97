"""Builds the engine's bodies from a level's bodies and hero, and from drawn lines."""

from collections.abc import Sequence
from math import inf

from simcore.engine.bodies import Body, Collider, DynamicBody, ForceField, Kind, MovingBody
from simcore.engine.character.body import CharacterBody
from simcore.engine.movers import Mover
from simcore.engine.shape_groups import shape_groups
from simcore.geometry.convex import Pose, capsules
from simcore.geometry.mass import mass_of
from simcore.geometry.maths import RADIANS, Point, sincos_degrees
from simcore.model import bodies as schema
from simcore.model.base import each
from simcore.model.level import Hero, Level, PenSettings


def build_body(spec: schema.Body, tick_rate: int, slop: float = 0.0) -> Body:
    """Builds a body whose prefab, if it has one, is filled in. Only a character needs the `slop`."""
    body: Body
    if spec.character:
        body = _build_character(spec, spec.character, tick_rate, slop)
    elif spec.is_mover:
        body = Mover(spec, tick_rate)
    else:
        sin, cos = sincos_degrees(spec.angle)
        pose, angle = Pose(*spec.position, cos, sin), spec.angle * RADIANS
        name = spec.id or ""
        body = (
            DynamicBody(name, Kind.DYNAMIC, pose, angle)
            if spec.dynamic
            else Body(name, Kind.STATIC, pose, angle)
        )
    body.group, body.collides_with, body.waiting = spec.group or "default", spec.collides_with, spec.waiting
    body.prefab, body.lifetime, body.vars = spec.prefab, spec.lifetime, spec.vars or {}
    body.emitter = spec.emitter
    if spec.character:
        return body
    groups = shape_groups(each(spec.shape), spec.role, spec.friction, spec.bounce)
    for role, tags, material, numbers, pieces, thicknesses in groups:
        names = frozenset((body.id, role, *spec.tags, *tags))
        address = {"body": body.id, "shapes": numbers}
        body.colliders.append(Collider(body, role, names, pieces, min(thicknesses), address, *material))
    if spec.force or spec.attract:
        centre = mass_of(piece for group in groups if group.role == "zone" for piece in group.pieces).centre
        body.force_field = ForceField(spec.force or (0.0, 0.0), spec.attract or 0.0, centre, spec.affects)
    mass = mass_of(piece for collider in body.main_colliders() for piece in collider.pieces)
    body.centre = mass.centre
    if isinstance(body, DynamicBody):
        density = spec.mass / mass.area if spec.mass else spec.density
        body.mass = spec.mass or mass.area * density
        body.inertia = inf if spec.fixed_angle else mass.inertia * density
        body.velocity, body.spin = spec.velocity, spec.spin * RADIANS
        body.damping, body.spin_damping = spec.damping, spec.spin_damping
        body.gravity_scale = spec.gravity_scale
    if isinstance(body, MovingBody):
        body.index_pieces()
    return body


def build_hero(level: Level, position: Point, slop: float) -> CharacterBody:
    settings = level.hero or Hero()
    hero = CharacterBody("hero", Kind.HERO, settings, position, level.tick_rate, slop)
    hero.vars = settings.vars or {}
    return hero


def _build_character(spec: schema.Body, settings: Hero, tick_rate: int, slop: float) -> CharacterBody:
    """Builds a character. Like the hero it is not named `solid`, since it blocks no other character."""
    character = CharacterBody(spec.id or "", Kind.CHARACTER, settings, spec.position, tick_rate, slop)
    character.vx, character.vy = spec.velocity
    character.collider.role = spec.role
    character.collider.names |= {*spec.tags, spec.role} - {"solid"}
    return character


def build_stroke(name: str, line: Sequence[Point], pen: PenSettings) -> Body:
    area, (x, y), inertia = mass_of(capsules(line, pen.width))
    body = (DynamicBody if pen.dynamic else Body)(name, Kind.STROKE, Pose(x, y))
    pieces = capsules([(px - x, py - y) for px, py in line], pen.width)
    body.group, body.collides_with = pen.group or "default", pen.collides_with
    names = frozenset((name, "stroke", "solid"))
    body.colliders.append(
        Collider(body, "solid", names, pieces, pen.width, {"body": name}, pen.friction, pen.bounce)
    )
    if isinstance(body, DynamicBody):
        body.mass, body.inertia = area * pen.density, inertia * pen.density
        body.gravity_scale = 1.0 if pen.gravity_scale is None else pen.gravity_scale
        body.index_pieces()
    return body
