import pygame

pygame.init()
screen = pygame.display.set_mode((160, 120))
font, beep = pygame.font.Font(None, 20), pygame.mixer.Sound(buffer=bytes(4000))
beep.set_volume(0.5)
tick = 0
while True:
    screen.fill((0, 0, 128))
    pygame.draw.rect(screen, "red", (tick // 10, 50, 10, 10))
    screen.blit(font.render(f"Score: {tick // 500}", True, "white"), (12, 8))
    if tick in (7, 1027):
        beep.play()
    pygame.display.flip()
    tick += 1
