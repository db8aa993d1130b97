"""The rules of a small platformer. The map is meadow.tmx, and its numbers are in level.toml."""

import simcore

game = simcore.Game()

FLOWER_SPEED = 260  # px/s, once the hero has the flower.


@game.each_tick("slime")
def patrol(world, slime):
    """Walks to a wall or a ledge, and turns round."""
    ahead = slime.x + 16 * slime.vars["direction"]
    at_ledge = slime.grounded and not world.raycast((ahead, slime.y), (ahead, slime.y - 24), "solid")
    if slime.on_wall or at_ledge:
        slime.vars["direction"] *= -1
    slime.steer(slime.vars["direction"])


@game.on_press("fire")
def shoot(world, hero):
    if hero.vars["armed"]:
        speed = world.tuning["shot_speed"] * hero.facing
        world.spawn("shot", position=hero.position, velocity=(speed, 0))


@game.on_press("dash")
def dash(world, hero):
    if world.tick >= hero.vars["next_dash"]:
        hero.vx = world.tuning["dash_speed"] * hero.facing
        hero.vars["next_dash"] = world.tick + 45


@game.on_touch("hero", "slime")
def stomp(world, hero, slime, contact):
    if contact.normal[1] > 0.7:  # The hero came down on it.
        world.remove(slime)
        hero.vy = 400
        world.vars["score"] += world.tuning["stomp_score"]
    else:
        hurt(world, hero)


@game.on_touch("hero", "hazard")
def prick(world, hero, spikes, contact):
    hurt(world, hero)
    hero.vy = 300


def hurt(world, hero):
    """Takes a point of health, unless the hero was hurt in the last second."""
    if world.tick >= hero.vars["safe_until"]:
        hero.vars["health"] -= 1
        hero.vars["safe_until"] = world.tick + 60
        world.emit("hurt", body=hero)


@game.on_event("out")
def respawn(world, event):
    if event.body == "hero":
        hero = world.hero
        hero.vars["health"] -= 1
        hero.position = world.vars["checkpoint"]
        hero.vx = hero.vy = 0


@game.on_touch("hero", "checkpoint")
def reach_checkpoint(world, hero, post, contact):
    world.vars["checkpoint"] = post.position


@game.on_touch("hero", "flower")
def power_up(world, hero, flower, contact):
    hero.vars["armed"] = True
    hero.settings.max_speed = FLOWER_SPEED


@game.on_touch("hero", "coin")
def take_coin(world, hero, coin, contact):
    world.vars["score"] += 10


@game.on_touch("hero", "brick")
def bump(world, hero, brick, contact):
    if contact.normal[1] < -0.7:  # From below.
        smash(world, brick)


@game.on_touch("hero", "spring")
def bounce(world, hero, spring, contact):
    if contact.normal[1] > 0.7:
        hero.vy = world.tuning["spring_speed"]


@game.on_touch("shot", "slime")
def shoot_slime(world, shot, slime, contact):
    world.remove(shot)
    world.remove(slime)
    world.vars["score"] += 50


@game.on_touch("shot", "solid")
def stop_shot(world, shot, wall, contact):
    world.remove(shot)
    if "brick" in wall.names:
        smash(world, wall)


def smash(world, brick):
    world.remove(brick)
    world.vars["score"] += world.random.choice([5, 10, 20])
