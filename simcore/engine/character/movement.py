"""Sweeps a character along its own motion: across first, along the floors, and then up or down."""

from collections.abc import Sequence
from typing import Final

from simcore.engine.bodies import Collider
from simcore.engine.character.body import CharacterBody
from simcore.geometry.maths import TOUCH, Point
from simcore.geometry.sweeps import Obstacle, sweep

Obstacles = Sequence[Obstacle[Collider]]

_MAX_FACES: Final = 256  # Followed in one tick. A character stops short rather than loop for ever.


def walk(
    character: CharacterBody, obstacles: Obstacles, dx: float, dy: float, bends: list[Point]
) -> Obstacle[Collider] | None:
    """Moves across: up every floor that it meets, down those that it stands on, and down under ceilings.

    `dy` is the rise or fall that will follow. Each point at which the way changes slope is added to `bends`.
    Returns the wall that stopped it, if one did.
    """
    way, left = (1.0, dx) if dx > 0.0 else (-1.0, -dx)
    floor_normal, grounded = character.box.floor_normal, dy <= 0.0 and bool(character.supports)
    clears = dy > 0.0 and _clears_platforms(character, obstacles, dx, dy)
    forced: float | None = None  # The slope of the face that it has just met.
    under_ceiling: Obstacle[Collider] | None = None
    last_rise: float | None = None
    for _ in range(_MAX_FACES):
        x, y = character.x, character.y
        rise, run = _floor_ahead(obstacles, x, y, way, clears)
        if forced is not None and rise < forced:
            rise, run = forced, left
        if rise < 0.0 and not grounded:
            rise = 0.0
        if under_ceiling and forced is not None:
            rise, run = forced, min(left, (character.y - under_ceiling.y0) / -forced)
        if last_rise is not None and abs(rise - last_rise) > TOUCH:
            bends.append((x, y))
        run = min(run, left)
        hit = sweep(obstacles, x, y, way * run, rise * run, floor_normal)
        if hit:
            run *= hit[0]
        character.x, character.y = x + way * run, y + rise * run
        left -= run
        forced, last_rise = None, rise if run > TOUCH else last_rise
        if hit:
            _, (nx, ny, _), obstacle = hit
            if ny <= -floor_normal and nx * way < 0.0 and not _on_floor(character, obstacles):
                under_ceiling, forced = obstacle, -nx * way / ny
            elif ny < floor_normal:
                stepped = grounded and _step_over(character, obstacles, obstacle, way * left)
                return None if stepped else obstacle
            elif obstacle.one_way and clears:
                obstacles = [other for other in obstacles if other is not obstacle]
            else:
                under_ceiling, forced = None, -nx * way / ny
        elif left <= 0.0:
            break
    return None


def _clears_platforms(character: CharacterBody, obstacles: Obstacles, dx: float, dy: float) -> bool:
    """Tells whether its rise will take it clear over the one-way slopes that it would meet going across."""
    if not any(obstacle.one_way and not obstacle.upright for obstacle in obstacles):
        return True
    return sweep(obstacles, character.x, character.y, dx, dy, character.box.floor_normal) is None


def _on_floor(character: CharacterBody, obstacles: Obstacles) -> bool:
    hit = sweep(obstacles, character.x, character.y, 0.0, -4.0 * TOUCH, character.box.floor_normal)
    return hit is not None and hit[1][1] >= character.box.floor_normal


def _floor_ahead(
    obstacles: Obstacles, x: float, y: float, way: float, solid_only: bool
) -> tuple[float, float]:
    """Returns the rise per pixel of the highest floor that leads on from here, and how far it goes."""
    best: tuple[float, float] | None = None
    for obstacle in obstacles:
        if obstacle.y0 < y <= obstacle.y1 + TOUCH and not (solid_only and obstacle.one_way):
            for left, right, height, slope in obstacle.floors:
                if left - TOUCH <= x <= right + TOUCH and -TOUCH <= height + slope * (x - left) - y <= TOUCH:
                    ahead = right - x if way > 0.0 else x - left
                    if ahead > TOUCH and (best is None or (slope * way, ahead) > best):
                        best = slope * way, ahead
    return best or (0.0, 1e300)


def _step_over(character: CharacterBody, obstacles: Obstacles, wall: Obstacle[Collider], dx: float) -> bool:
    """Crosses a lip that is there only because a rigid body has sunk a little into what it rests on."""
    if not any(o.owner.body.dynamic for o in (wall, *(support.obstacle for support in character.supports))):
        return False
    x, y, step_height, floor_normal = (
        character.x,
        character.y,
        character.step_height,
        character.box.floor_normal,
    )
    if sweep(obstacles, x, y, 0.0, step_height, floor_normal) or sweep(
        obstacles, x, y + step_height, dx, 0.0, floor_normal
    ):
        return False
    landing = sweep(obstacles, x + dx, y + step_height, 0.0, -step_height, floor_normal)
    if landing is None or landing[1][1] < floor_normal:
        return False
    character.x, character.y = x + dx, y + step_height - step_height * landing[0]
    return True


def rise_or_fall(character: CharacterBody, obstacles: Obstacles, dy: float) -> Obstacle[Collider] | None:
    """Moves up or down, sliding along a face too steep to be a floor or a ceiling.

    Returns what stopped it, if anything did.
    """
    floor_normal = character.box.floor_normal
    move_x, move_y, slid = 0.0, dy, 0.0
    for _ in range(_MAX_FACES):
        hit = sweep(obstacles, character.x, character.y, move_x, move_y, floor_normal)
        if hit is None:
            character.x, character.y = character.x + move_x, character.y + move_y
            break
        share, (nx, ny, offset), obstacle = hit
        character.x, character.y = character.x + move_x * share, character.y + move_y * share
        if not nx and abs(character.y - offset * ny) <= 2.0 * TOUCH:
            character.y = offset * ny  # Exactly on a level face, whatever the rounding.
        if abs(ny) >= floor_normal or nx * slid < 0.0:  # A floor or a ceiling; or wedged between two faces.
            return obstacle
        dy *= 1.0 - share
        move_x, move_y, slid = -dy * ny * nx, dy * nx * nx, nx
    return None


def snap_to_floor(character: CharacterBody, obstacles: Obstacles, most: float) -> None:
    """Sinks onto a floor, if there is one this near."""
    hit = sweep(obstacles, character.x, character.y, 0.0, -most, character.box.floor_normal)
    if hit and hit[1][1] >= character.box.floor_normal:
        character.y -= most * hit[0]
