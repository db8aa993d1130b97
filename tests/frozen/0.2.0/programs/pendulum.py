import pymunk

space = pymunk.Space()
space.gravity = 0, -900
bob = pymunk.Body(1, 10)
bob.position = 80, 0
space.add(bob, pymunk.Circle(bob, 5), pymunk.PinJoint(space.static_body, bob))
while True:
    space.step(1 / 60)
