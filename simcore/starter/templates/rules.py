"""The game's rules. simcore calls each handler inside its tick, in the order written."""

import simcore

game = simcore.Game()


@game.each_tick("slime")
def patrol(world: simcore.World, slime: simcore.Character) -> None:
    if slime.on_wall:
        slime.vars["direction"] *= -1
    slime.steer(slime.vars["direction"])


@game.on_press("fire")
def shoot(world: simcore.World, hero: simcore.Character) -> None:
    world.spawn("shot", position=hero.position, velocity=(700 * hero.facing, 0))


@game.on_touch("shot", "slime")
def hit(world: simcore.World, shot: simcore.Body, slime: simcore.Body, contact: simcore.Contact) -> None:
    world.remove(shot)
    world.remove(slime)
    world.vars["score"] += 50


@game.on_touch("hero", "slime")
def stomp(world: simcore.World, hero: simcore.Body, slime: simcore.Body, contact: simcore.Contact) -> None:
    if contact.normal[1] > 0.7:  # The normal points from the slime to the hero, so this is from above.
        world.remove(slime)
        hero.vy = 400
        world.vars["score"] += world.tuning["stomp_score"]
    else:
        world.vars["lives"] -= 1
        hero.position = (48, 47)
