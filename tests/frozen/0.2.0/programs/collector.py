import random

import arcade


class Collector(arcade.Window):
    def __init__(self):
        super().__init__(160, 120)
        self.player = arcade.SpriteSolidColor(10, 10, 10, 60, arcade.color.GREEN)
        self.coins = arcade.SpriteList()
        for number in range(8):
            self.coins.append(arcade.SpriteSolidColor(6, 6, 30 + 15 * number, random.randrange(50, 70)))
        self.score, self.seconds = 0, 0.0

    def on_key_press(self, key, modifiers):
        self.player.change_x = 2 * (key == arcade.key.RIGHT)

    def on_key_release(self, key, modifiers):
        self.player.change_x = 0

    def on_update(self, delta_time):
        self.seconds += delta_time
        self.player.update()
        for coin in arcade.check_for_collision_with_list(self.player, self.coins, method=3):
            coin.kill()
            self.score += 1

    def on_draw(self):
        self.clear()
        self.coins.draw()
        arcade.draw_sprite(self.player)


Collector()
arcade.run()
