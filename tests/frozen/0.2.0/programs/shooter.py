import random
import time

import pygame

pygame.init()
screen, clock = pygame.display.set_mode((240, 160)), pygame.time.Clock()
font, shot = pygame.font.Font(None, 18), pygame.mixer.Sound(buffer=bytes(20000))
SPAWN = pygame.USEREVENT + 1
pygame.time.set_timer(SPAWN, 400)


class Block(pygame.sprite.Sprite):
    def __init__(self, centre, colour, speed, *groups):
        super().__init__(*groups)
        self.image = pygame.Surface((12, 12))
        self.image.fill(colour)
        self.rect, self.speed = self.image.get_rect(center=centre), speed
        self.born = pygame.time.get_ticks()

    def update(self):
        self.rect.y += self.speed
        if not screen.get_rect().colliderect(self.rect):
            self.kill()


def main():
    everything, rocks, bullets = (pygame.sprite.Group() for _ in range(3))
    ship = Block((120, 150), "green", 0, everything)
    score, name, started, aim = 0, "", time.time(), (0, 0)
    while True:
        dt = clock.tick(60)
        for event in pygame.event.get():
            if event.type == SPAWN:
                Block((random.randrange(240), 0), "red", random.choice((1, 2)), everything, rocks)
            elif event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
                Block(ship.rect.center, "white", -4, everything, bullets)
                shot.play()
            elif event.type == pygame.TEXTINPUT:
                name += event.text
            elif event.type == pygame.MOUSEBUTTONDOWN:
                aim = event.pos
        keys = pygame.key.get_pressed()
        ship.rect.x += (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT]) * dt // 8
        everything.update()
        score += len(pygame.sprite.groupcollide(rocks, bullets, True, True))
        seconds, loud = time.time() - started, pygame.mixer.get_busy()
        screen.fill("navy" if loud else "black")
        everything.draw(screen)
        screen.blit(font.render(f"{name} {score} {seconds:.0f}", True, "white"), aim)
        pygame.display.flip()


main()
