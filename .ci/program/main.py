"""A pygame game for the install and platform checks. It uses keys, the clock and randomness."""

import random

import pygame

pygame.init()
screen, clock = pygame.display.set_mode((200, 100)), pygame.time.Clock()
player, coin, score = pygame.Rect(0, 40, 10, 10), pygame.Rect(100, 40, 10, 10), 0
while not pygame.event.get(pygame.QUIT):
    player.x += 2 * pygame.key.get_pressed()[pygame.K_RIGHT]
    if player.colliderect(coin):
        coin.y, score, scored_at = random.randrange(60, 90), score + 1, pygame.time.get_ticks()
    pygame.display.flip()
    clock.tick(60)
