"""Pinball, with no hero: the arrows work the flippers, and `launch` lets the ball go."""

import simcore

game = simcore.Game()


@game.on_press("launch")
def launch(world, _):
    world.wake("ball")


@game.each_tick("flipper")
def swing(world, flipper):
    side, key = (1, "left") if flipper.x < 0 else (-1, "right")
    wanted, most = side * (25 if world.holds(key) else -25), world.tuning["flipper_spin"]
    flipper.spin = max(-most, min(round(wanted - flipper.angle) * 60, most))


@game.on_touch("ball", "target")
def hit(world, ball, target, contact):
    world.remove(target)
    world.vars["score"] += 100
