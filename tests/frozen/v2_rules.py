"""The rules of v2.toml. They give every kind of command that format 2 was released with."""

import simcore

game = simcore.Game()


@game.each_tick("slime", every=5)
def patrol(world, slime):
    slime.vars["steps"] += 1
    slime.steer(-1)


@game.on_press("fire")
def shoot(world, hero):
    world.spawn("shot", position=hero.position, velocity=(300, 0))
    world.spawn("flag", position=(40, 100), vars={"owner": hero.id})
    world.set_tile((7, 0), "#")
    world.wake("crate")
    world.body("crate").push((0, 1))
    world.emit("bang", body=hero, loudness=0.5)
    hero.settings.max_speed = 100
    hero.press("jump")
    hero.vx = -30


@game.on_touch("shot", "slime")
def hit(world, shot, slime, contact):
    world.remove(slime)
    world.vars["score"] += world.tuning["points"]
    world.vars["last_hit"] = (1.5, 2.5)


@game.each_tick(every=1030)
def finish(world):
    if world.tick:
        world.vars["done"] = True
        world.win()
