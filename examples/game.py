"""Clear the rocks. WASD or arrows fly, the mouse aims, a click fires and space casts a blast.

Needs pygame-ce. All coordinates are pygame's, with y down. collide does not mind which way y
points: only the loaded bodies need a flip, and a positive angle then looks clockwise.
"""

import argparse
import math
import random
from pathlib import Path

import pygame
from pygame import Vector2

from collide import Circle, Polygon, World, load_bodies

HERE = Path(__file__).parent
SIZE = 960, 640
WALLS = [
    pygame.Rect(rect)
    for rect in [
        *[(0, 0, 960, 16), (0, 624, 960, 16), (0, 0, 16, 640), (944, 0, 16, 640)],
        *[(240, 140, 24, 220), (696, 280, 24, 220), (380, 480, 200, 24)],
    ]
]
RAMP = [(400, 16), (560, 16), (480, 130)]
WALL, SHIP, ROCK = 1, 2, 4
SHIP_SPEED, BULLET_SPEED, BULLET_RADIUS = 5, 24, 3
BLAST_RADIUS, BLAST_COOLDOWN, BLAST_GLOW = 150, 120, 15  # pixels, frames, frames


def load_sprite(name, size):
    """A body's picture and shape, both about their centre."""
    body = load_bodies(HERE / "bodies.json")[name]
    image = pygame.transform.smoothscale(pygame.image.load(HERE / body.image_path), size)
    return image, body.shape(*size, anchor=(0.5, 0.5)).at(scale=(1, -1))


class Game:
    def __init__(self, rocks=14):
        self.ship_image, ship = load_sprite("ship", (48, 60))
        self.rock_image, rock = load_sprite("rock", (56, 56))
        self.world = World()
        for wall in [*WALLS, Polygon(RAMP)]:
            self.world.add(wall, group=WALL, static=True)
        # Only walls stop the ship. Rocks pass through it and hurt.
        self.ship = self.world.add(ship, group=SHIP, mask=WALL, x=480, y=320)
        self.rocks = {}  # id: velocity
        self.bullets = []  # (position, velocity)
        self.blast, self.cooldown = None, 0
        self.shot = self.blasted = self.bumps = 0
        self.touching = set()
        rng = random.Random(0)
        while len(self.rocks) < rocks:
            x, y = rng.uniform(0, SIZE[0]), rng.uniform(0, SIZE[1])
            if not len(self.world.query(rock.at(x, y), margin=30)):
                id_ = self.world.add(rock, group=ROCK, mask=WALL | ROCK, x=x, y=y)
                self.rocks[id_] = Vector2(1.5, 0).rotate(rng.uniform(0, 360))

    def update(self, thrust, target, fire, cast):
        x, y, _ = self.world.pose(self.ship)
        aim = math.atan2(target[1] - y, target[0] - x)
        self.world.move(self.ship, x, y, aim + math.pi / 2)  # The picture's nose points up.
        position = Vector2(*self.world.slide(self.ship, thrust * SHIP_SPEED).position)
        if fire:
            self.bullets.append((position, Vector2(BULLET_SPEED, 0).rotate_rad(aim)))
        self.cooldown = max(self.cooldown - 1, 0)
        if cast and not self.cooldown:
            self.cast_blast(position)
        self.move_rocks()
        self.move_bullets()
        touching = set(self.world.query(self.world.shape(self.ship), mask=ROCK).tolist())
        self.bumps += len(touching - self.touching)
        self.touching = touching

    def cast_blast(self, centre):
        self.blast, self.cooldown = Circle(*centre, BLAST_RADIUS), BLAST_COOLDOWN
        for id_ in self.world.query(self.blast, mask=ROCK).tolist():
            self.destroy(id_)
            self.blasted += 1

    def move_rocks(self):
        for id_, velocity in self.rocks.items():
            for hit in self.world.slide(id_, velocity).hits:
                if velocity.dot(tuple(hit.normal)) < 0:
                    velocity.reflect_ip(tuple(hit.normal))

    def move_bullets(self):
        """Swept, since a bullet covers more than a wall's thickness in a frame."""
        flying = []
        for position, velocity in self.bullets:
            hit = self.world.sweep(Circle(*position, BULLET_RADIUS), velocity, mask=WALL | ROCK)
            if hit is None:
                flying.append((position + velocity, velocity))
            elif hit.index in self.rocks:
                self.destroy(hit.index)
                self.shot += 1
        self.bullets = flying

    def destroy(self, rock):
        self.world.remove(rock)
        del self.rocks[rock]

    def status(self):
        return (
            f"{len(self.rocks)} rocks left, {self.shot} shot, {self.blasted} blasted,"
            f" {self.bumps} bumps"
        )

    def draw(self, screen, font):
        screen.fill("gray10")
        if self.cooldown > BLAST_COOLDOWN - BLAST_GLOW:
            pygame.draw.circle(screen, "midnightblue", (self.blast.x, self.blast.y), BLAST_RADIUS)
        for wall in WALLS:
            pygame.draw.rect(screen, "slategray", wall)
        pygame.draw.polygon(screen, "slategray", RAMP)
        for position, _ in self.bullets:
            pygame.draw.circle(screen, "gold", position, BULLET_RADIUS)
        for id_ in self.rocks:
            self.draw_sprite(screen, self.rock_image, id_)
        self.draw_sprite(screen, self.ship_image, self.ship)
        screen.blit(font.render(self.status(), True, "white"), (28, 26))

    def draw_sprite(self, screen, image, id_):
        """The picture, under the outline of what collides."""
        x, y, angle = self.world.pose(id_)
        turned = pygame.transform.rotozoom(image, -math.degrees(angle), 1)
        screen.blit(turned, turned.get_rect(center=(x, y)))
        for part in self.world.shape(id_).parts:
            if isinstance(part, Circle):
                pygame.draw.circle(screen, "springgreen", (part.x, part.y), part.radius, 1)
            else:
                pygame.draw.aalines(screen, "springgreen", True, part.vertices)


def player_controls():
    keys = pygame.key.get_pressed()
    thrust = Vector2(
        (keys[pygame.K_d] or keys[pygame.K_RIGHT]) - (keys[pygame.K_a] or keys[pygame.K_LEFT]),
        (keys[pygame.K_s] or keys[pygame.K_DOWN]) - (keys[pygame.K_w] or keys[pygame.K_UP]),
    )
    fire = pygame.mouse.get_just_pressed()[0]
    return thrust.clamp_magnitude(1), pygame.mouse.get_pos(), fire, keys[pygame.K_SPACE]


def autopilot(frame):
    """Flies in wide loops that scrape the walls, firing all round."""
    target = Vector2(SIZE) / 2 + Vector2(2000, 0).rotate(3 * frame)
    return Vector2(1, 0).rotate(frame), target, frame % 4 == 0, frame > 0


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--auto", type=int, metavar="FRAMES", help="let it play itself, flat out")
    parser.add_argument("--screenshot", metavar="FILE", help="save the last frame")
    options = parser.parse_args(arguments)

    pygame.display.init()
    pygame.font.init()
    screen, font, clock = pygame.display.set_mode(SIZE), pygame.Font(size=28), pygame.Clock()
    game, frame = Game(), 0
    while frame != options.auto and not any(e.type == pygame.QUIT for e in pygame.event.get()):
        game.update(*(autopilot(frame) if options.auto else player_controls()))
        game.draw(screen, font)
        pygame.display.flip()
        clock.tick(0 if options.auto else 60)
        frame += 1
    if options.screenshot:
        pygame.image.save(screen, options.screenshot)
    print(game.status())
    pygame.quit()


if __name__ == "__main__":
    main()
