"""The colours that the page and the pictures share."""

BACKGROUND = "#12161f"
HERO = "#f2f5fa"
HERO_TOUCHING = "#5cc8ff"
INK = "#ffb454"
MOVER = "#9d8cff"
GHOST = "#ff7ad9"
OUTLINE = "#7dffb0"  # Of a program's bodies.
SYMBOL = "#9be7f0"  # The arrows of forces and emitters.
JOINT = "#c3cad9"
GUIDE = "#6b7694"  # Paths, their control points and the pen's area.

ROLES = {
    "solid": "#46516b",
    "one_way": "#a9c4ff",
    "hazard": "#ff5d6c",
    "goal": "#3ddc97",
    "pickup": "#ffd84d",
    "ladder": "#c99a63",
    "zone": "#4cc9d9",
    "no_draw": "#d96fb8",
    "empty": "#6b7694",
}
# Each kind of tagged solid takes one of these, such as bricks or a button that lies flush in a floor.
TERRAIN = ("#66749a", "#a8674a", "#3f8a63", "#b3953c", "#84609f", "#3f7f9e", "#9c5570", "#778441")
# Dynamic bodies, characters and prefabs take these in turn, so that neighbours stand apart.
DYNAMIC = ("#ff8f70", "#6fb1ff", "#b5e061", "#e79cf0", "#5fd9c4", "#f2d48a")

SENSOR_OPACITY = 0.25  # The opacity of what does not block. Such a shape has an opaque edge.
