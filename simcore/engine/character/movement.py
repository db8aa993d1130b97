"""Sweeps a character along its own motion: across first, along the floors, and then up or down."""

from collections.abc import Sequence

from simcore.engine.bodies import Collider
from simcore.engine.character.body import CharacterBody
from simcore.geometry.maths import TOUCH
from simcore.geometry.sweeps import Obstacle, sweep

Obstacles = Sequence[Obstacle[Collider]]

_MAX_FACES = 256  # Followed in one tick. A character stops short rather than loop for ever.


def walk(
    character: CharacterBody, obstacles: Obstacles, dx: float, grounded: bool
) -> Obstacle[Collider] | None:
    """Moves across, up every floor that it meets and, if `grounded`, down those it is on.

    Returns the wall that stopped it, if one did.
    """
    way, left = (1.0, dx) if dx > 0.0 else (-1.0, -dx)
    floor_normal = character.box.floor_normal
    forced: float | None = None
    for _ in range(_MAX_FACES):
        x, y = character.x, character.y
        rise, run = _floor_ahead(obstacles, x, y, way, character.vy > 0.0)
        if forced is not None and rise < forced:
            rise, run = forced, left
        if rise < 0.0 and not grounded:
            rise = 0.0
        run = min(run, left)
        hit = sweep(obstacles, x, y, way * run, rise * run, floor_normal)
        if hit:
            run *= hit[0]
        character.x, character.y = x + way * run, y + rise * run
        left -= run
        forced = None
        if hit:
            _, (nx, ny, _), obstacle = hit
            if ny < floor_normal:
                return (
                    None if grounded and _step_over(character, obstacles, obstacle, way * left) else obstacle
                )
            if obstacle.one_way and character.vy > 0.0:
                obstacles = [other for other in obstacles if other is not obstacle]
            else:
                forced = -nx * way / ny
        elif left <= 0.0:
            break
    return None


def _floor_ahead(obstacles: Obstacles, x: float, y: float, way: float, rising: bool) -> tuple[float, float]:
    """Returns the rise per pixel of the highest floor that leads on from here, and how far it goes."""
    best: tuple[float, float] | None = None
    for obstacle in obstacles:
        if obstacle.y0 < y <= obstacle.y1 + TOUCH and not (rising and obstacle.one_way):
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
