"""The hero's own motion: across first, along the floors, and then up or down."""

from collections.abc import Sequence

from simcore.engine.hero.figure import Figure
from simcore.engine.things import Part
from simcore.geometry.maths import TOUCH
from simcore.geometry.sweeps import Obstacle, sweep

Obstacles = Sequence[Obstacle[Part]]

_MOST_FACES = 256  # Followed in one tick. The hero stops short rather than loop for ever.


def walk(figure: Figure, obstacles: Obstacles, dx: float, grounded: bool) -> Obstacle[Part] | None:
    """Moves across, up every floor that it meets and, if `grounded`, down those it is on.

    Returns the wall that stopped it, if one did.
    """
    way, left = (1.0, dx) if dx > 0.0 else (-1.0, -dx)
    floor_normal = figure.box.floor_normal
    forced: float | None = None
    for _ in range(_MOST_FACES):
        x, y = figure.x, figure.y
        rise, run = _floor_ahead(obstacles, x, y, way, figure.vy > 0.0)
        if forced is not None and rise < forced:
            rise, run = forced, left
        if rise < 0.0 and not grounded:
            rise = 0.0
        run = min(run, left)
        hit = sweep(obstacles, x, y, way * run, rise * run, floor_normal)
        if hit:
            run *= hit[0]
        figure.x, figure.y = x + way * run, y + rise * run
        left -= run
        forced = None
        if hit:
            _, (nx, ny, _), obstacle = hit
            if ny < floor_normal:
                return None if grounded and _step_over(figure, obstacles, obstacle, way * left) else obstacle
            if obstacle.one_way and figure.vy > 0.0:
                obstacles = [other for other in obstacles if other is not obstacle]
            else:
                forced = -nx * way / ny
        elif left <= 0.0:
            break
    return None


def _floor_ahead(obstacles: Obstacles, x: float, y: float, way: float, rising: bool) -> tuple[float, float]:
    """The rise per pixel of the highest floor that leads on from here, and how far it goes."""
    best: tuple[float, float] | None = None
    for obstacle in obstacles:
        if obstacle.y0 < y <= obstacle.y1 + TOUCH and not (rising and obstacle.one_way):
            for left, right, height, slope in obstacle.floors:
                if left - TOUCH <= x <= right + TOUCH and -TOUCH <= height + slope * (x - left) - y <= TOUCH:
                    ahead = right - x if way > 0.0 else x - left
                    if ahead > TOUCH and (best is None or (slope * way, ahead) > best):
                        best = slope * way, ahead
    return best or (0.0, 1e300)


def _step_over(figure: Figure, obstacles: Obstacles, wall: Obstacle[Part], dx: float) -> bool:
    """Crosses a lip that is there only because a rigid body has sunk a little into what it rests on."""
    if not any(o.owner.body.dynamic for o in (wall, *(support.obstacle for support in figure.supports))):
        return False
    x, y, lip, floor_normal = figure.x, figure.y, figure.lip, figure.box.floor_normal
    if sweep(obstacles, x, y, 0.0, lip, floor_normal) or sweep(obstacles, x, y + lip, dx, 0.0, floor_normal):
        return False
    landing = sweep(obstacles, x + dx, y + lip, 0.0, -lip, floor_normal)
    if landing is None or landing[1][1] < floor_normal:
        return False
    figure.x, figure.y = x + dx, y + lip - lip * landing[0]
    return True


def rise_or_fall(figure: Figure, obstacles: Obstacles, dy: float) -> Obstacle[Part] | None:
    """Moves up or down, sliding along a face too steep to be a floor or a ceiling.

    Returns what stopped it, if anything did.
    """
    floor_normal = figure.box.floor_normal
    move_x, move_y, slid = 0.0, dy, 0.0
    for _ in range(_MOST_FACES):
        hit = sweep(obstacles, figure.x, figure.y, move_x, move_y, floor_normal)
        if hit is None:
            figure.x, figure.y = figure.x + move_x, figure.y + move_y
            break
        share, (nx, ny, offset), obstacle = hit
        figure.x, figure.y = figure.x + move_x * share, figure.y + move_y * share
        if not nx and abs(figure.y - offset * ny) <= 2.0 * TOUCH:
            figure.y = offset * ny  # Exactly on a level face, whatever the rounding.
        if abs(ny) >= floor_normal or nx * slid < 0.0:  # A floor or a ceiling; or wedged between two faces.
            return obstacle
        dy *= 1.0 - share
        move_x, move_y, slid = -dy * ny * nx, dy * nx * nx, nx
    return None


def settle(figure: Figure, obstacles: Obstacles, most: float) -> None:
    """Sinks onto a floor, if there is one this near."""
    hit = sweep(obstacles, figure.x, figure.y, 0.0, -most, figure.box.floor_normal)
    if hit and hit[1][1] >= figure.box.floor_normal:
        figure.y -= most * hit[0]
