"""Makes random key presses."""

from simcore.model.base import each
from simcore.model.level import Level
from simcore.rng import SeededRandom
from simcore.search.scripts import Move


def vertical_keys(level: Level) -> list[tuple[str, ...]]:
    """Returns what `random_moves` may hold besides left and right. This reads every cell."""
    used = {layer.tiles()[c].role for layer in each(level.tiles) for c in set("".join(layer.rows))}
    used |= {body.role for body in level.bodies}
    return [(), (), ("up",), ("down",)] if {"ladder", "one_way"} & used else [()]


def random_moves(vertical: list[tuple[str, ...]], rng: SeededRandom, ticks: int) -> list[Move]:
    moves: list[Move] = []
    while ticks > 0:
        keys = (*rng.choice([("right",), ("right",), ("left",), ("left",), ()]), *rng.choice(vertical))
        length = rng.choice([8, 16, 24, 48, 96])
        moves += [((*keys, "jump"), 8)] * (rng.random() < 0.4) + [(keys, length)]
        ticks -= length
    return moves
