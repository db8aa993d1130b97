import random

import pgzrun

WIDTH, HEIGHT = 160, 120
box, apples = Rect(10, 10, 8, 8), []


def drop():
    apples.append(Rect(random.randrange(WIDTH), 0, 4, 4))


def update(dt):
    box.x += 2 * (keyboard.right - keyboard.left)
    for apple in apples:
        apple.y += 1


def draw():
    screen.clear()
    for rect in (box, *apples):
        screen.draw.filled_rect(rect, "red")


clock.schedule_interval(drop, 0.5)
pgzrun.go()
