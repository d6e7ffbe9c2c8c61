"""A Cocos Creator script's attack, bullet and obstacle checks, ported line by line.

Each function shows the TypeScript that it replaces.
"""

from collide.cocos import Intersection2D, UITransform, v2


def attack_hits(sword, enemy):
    # const a = this.sword.getComponent(UITransform).getBoundingBox();
    # const b = enemy.getComponent(UITransform).getBoundingBox();
    # return Intersection2D.rectRect(a, b);
    a = sword.getBoundingBox()
    b = enemy.getBoundingBox()
    return Intersection2D.rectRect(a, b)


def blade_hits(sword, enemy):
    # Cocos has no such test: the box around a tilted sword is mostly air.
    return Intersection2D.obbRect(sword.getOrientedBox(), enemy.getBoundingBox())


def bullet_hits(before, now, radius, enemy):
    # const box = enemy.getComponent(UITransform).getBoundingBox();
    # return Intersection2D.rectCircle(box, now, radius)
    #     || Intersection2D.lineRect(before, now, box);
    box = enemy.getBoundingBox()
    return Intersection2D.rectCircle(box, now, radius) or Intersection2D.lineRect(before, now, box)


def can_walk(start, end, radius, obstacles):
    # for (const points of this.obstacles) {
    #     if (Intersection2D.polygonCircle(points, end, radius)) return false;
    #     if (Intersection2D.linePolygon(start, end, points)) return false;
    # }
    # return true;
    for points in obstacles:
        if Intersection2D.polygonCircle(points, end, radius):
            return False
        if Intersection2D.linePolygon(start, end, points):
            return False
    return True


def main():
    sword = UITransform(120, 10, anchor=(0, 0.5), position=(0, 0), angle=45)
    enemies = {
        "slime": UITransform(30, 30, position=(60, 60)),
        "bat": UITransform(20, 20, position=(80, 10)),
        "golem": UITransform(40, 80, anchor=(0.5, 0), position=(300, 0), scale=(1.5, 1.5)),
    }
    obstacles = [[v2(-100, -20), v2(-60, -40), v2(-40, 0), v2(-70, 40)]]

    def victims(is_hit):
        return ", ".join(name for name, enemy in enemies.items() if is_hit(enemy))

    print("The sword's box hits:", victims(lambda enemy: attack_hits(sword, enemy)))
    print("Its blade hits:", victims(lambda enemy: blade_hits(sword, enemy)))
    before, now = v2(200, 100), v2(400, 100)
    print("A fast bullet hits:", victims(lambda enemy: bullet_hits(before, now, 4, enemy)))
    for name, end in ("north", v2(0, 100)), ("west", v2(-150, 0)):
        print(
            f"The way {name} is", "clear" if can_walk(v2(0, 0), end, 16, obstacles) else "blocked"
        )


if __name__ == "__main__":
    main()
