/* Loops around Box2D 3. Each make_ function prepares its input in Box2D's own structs, which is
   not timed, and never frees it. A ring is eight vertices, of which `counts` says how many count. */
#include <box2d/box2d.h>
#include <math.h>
#include <stdlib.h>

typedef b2Vec2 Ring[B2_MAX_POLYGON_VERTICES];

b2Polygon *make_polygons(int n, const Ring *rings, const int *counts) {
    b2Polygon *polygons = calloc(n, sizeof(b2Polygon));
    for (int i = 0; i < n; i++) {
        b2Hull hull = b2ComputeHull(rings[i], counts[i]);
        polygons[i] = b2MakePolygon(&hull, 0);
    }
    return polygons;
}

static b2ShapeProxy proxy_of(const b2Polygon *polygon) {
    return b2MakeProxy(polygon->vertices, polygon->count, 0);
}

/* A manifold also has points that are just apart. They are no hit, and get a zero normal. */
static b2Vec2 normal_of(b2Manifold m) {
    float first = m.pointCount > 0 ? m.points[0].separation : 1;
    float second = m.pointCount > 1 ? m.points[1].separation : 1;
    return b2MinFloat(first, second) <= 0 ? m.normal : b2Vec2_zero;
}

void collide_polygons(int n, const b2Polygon *a, const b2Polygon *b, b2Vec2 *normals) {
    for (int i = 0; i < n; i++)
        normals[i] =
            normal_of(b2CollidePolygons(a + i, b2Transform_identity, b + i, b2Transform_identity));
}

void collide_circles(int n, const b2Circle *a, const b2Circle *b, b2Vec2 *normals) {
    for (int i = 0; i < n; i++)
        normals[i] =
            normal_of(b2CollideCircles(a + i, b2Transform_identity, b + i, b2Transform_identity));
}

b2DistanceInput *make_distances(int n, const b2Polygon *a, const b2Polygon *b) {
    b2DistanceInput *inputs = calloc(n, sizeof(b2DistanceInput));
    for (int i = 0; i < n; i++)
        inputs[i] = (b2DistanceInput){proxy_of(a + i), proxy_of(b + i), b2Transform_identity,
                                      b2Transform_identity, false};
    return inputs;
}

void find_distances(int n, const b2DistanceInput *inputs, float *distances) {
    for (int i = 0; i < n; i++) {
        b2SimplexCache cache = {0};
        distances[i] = b2ShapeDistance(inputs + i, &cache, NULL, 0).distance;
    }
}

b2ShapeCastPairInput *make_casts(int n, const b2Polygon *a, const b2Polygon *b,
                                 const b2Vec2 *motions) {
    b2ShapeCastPairInput *inputs = calloc(n, sizeof(b2ShapeCastPairInput));
    for (int i = 0; i < n; i++) /* Box2D moves its second shape */
        inputs[i] = (b2ShapeCastPairInput){proxy_of(b + i), proxy_of(a + i), b2Transform_identity,
                                           b2Transform_identity, motions[i], 1, false};
    return inputs;
}

void cast_shapes(int n, const b2ShapeCastPairInput *inputs, float *fractions) {
    for (int i = 0; i < n; i++) {
        b2CastOutput output = b2ShapeCast(inputs + i);
        fractions[i] = output.hit ? output.fraction : 1;
    }
}

b2TOIInput *make_impacts(int n, const b2Polygon *a, const b2Polygon *b, const b2Vec2 *motions,
                         const float *turns, const b2Vec2 *pivots) {
    b2TOIInput *inputs = calloc(n, sizeof(b2TOIInput));
    b2Sweep still = {.q1 = b2Rot_identity, .q2 = b2Rot_identity};
    for (int i = 0; i < n; i++) {
        b2Sweep moving = {pivots[i], pivots[i], b2Add(pivots[i], motions[i]), b2Rot_identity,
                          {cosf(turns[i]), sinf(turns[i])}};
        inputs[i] = (b2TOIInput){proxy_of(a + i), proxy_of(b + i), moving, still, 1};
    }
    return inputs;
}

void find_impacts(int n, const b2TOIInput *inputs, float *fractions) {
    for (int i = 0; i < n; i++) fractions[i] = b2TimeOfImpact(inputs + i).fraction;
}

/* A still scene is a bare tree, which is quicker than a world. */
typedef struct { b2DynamicTree tree; const b2Polygon *polygons; } Scene;
typedef struct { const b2Polygon *polygons; float nearest; } Search;

Scene *make_scene(int n, const b2Polygon *polygons) {
    Scene *scene = malloc(sizeof(Scene));
    *scene = (Scene){b2DynamicTree_Create(), polygons};
    for (int i = 0; i < n; i++)
        b2DynamicTree_CreateProxy(&scene->tree,
                                  b2ComputePolygonAABB(polygons + i, b2Transform_identity), 1, i);
    b2DynamicTree_Rebuild(&scene->tree, true);
    return scene;
}

static float note_hit(Search *search, b2CastOutput output, float limit) {
    return output.hit ? (search->nearest = output.fraction) : limit;
}

static float try_ray(const b2RayCastInput *input, int proxy, uint64_t item, void *search) {
    const b2Polygon *polygon = ((Search *)search)->polygons + item;
    return note_hit(search, b2RayCastPolygon(input, polygon), input->maxFraction);
}

static float try_shape(const b2ShapeCastInput *input, int proxy, uint64_t item, void *search) {
    const b2Polygon *polygon = ((Search *)search)->polygons + item;
    return note_hit(search, b2ShapeCastPolygon(input, polygon), input->maxFraction);
}

void cast_at_scene(int n, const Scene *scene, const b2Vec2 *origins, const b2Vec2 *motions,
                   float radius, float *fractions) {
    for (int i = 0; i < n; i++) {
        Search search = {scene->polygons, INFINITY};
        if (radius == 0) {
            b2RayCastInput ray = {origins[i], motions[i], 1};
            b2DynamicTree_RayCast(&scene->tree, &ray, 1, try_ray, &search);
        } else {
            b2ShapeCastInput cast = {b2MakeProxy(origins + i, 1, radius), motions[i], 1, false};
            b2DynamicTree_ShapeCast(&scene->tree, &cast, 1, try_shape, &search);
        }
        fractions[i] = search.nearest;
    }
}

/* A world of kinematic sensors, which finds overlaps and their events and solves nothing. */
typedef struct { float x, y, width, height, angle; } Box;
typedef struct { b2Vec2 linear; float angular; } Velocity;
typedef struct { b2WorldId world; int count; b2ShapeId movers[]; } Simulation;

static b2ShapeId add_box(b2BodyId body, b2Polygon box, bool is_sensor, intptr_t number) {
    b2ShapeDef shape = b2DefaultShapeDef();
    shape.isSensor = is_sensor;
    shape.enableSensorEvents = true;
    shape.updateBodyMass = false;
    shape.userData = (void *)number;
    return b2CreatePolygonShape(body, &shape, &box);
}

Simulation *make_simulation(int n, const Box *boxes, const Velocity *velocities, int tile_count,
                            const b2Polygon *tiles) {
    Simulation *simulation = malloc(sizeof(Simulation) + n * sizeof(b2ShapeId));
    b2WorldDef world = b2DefaultWorldDef();
    world.enableSleep = world.enableContinuous = false;
    simulation->world = b2CreateWorld(&world);
    simulation->count = n;
    b2BodyDef body = b2DefaultBodyDef();
    b2BodyId ground = b2CreateBody(simulation->world, &body);
    for (int i = 0; i < tile_count; i++) add_box(ground, tiles[i], false, n + i);
    b2World_RebuildStaticTree(simulation->world);
    body.type = b2_kinematicBody;
    for (int i = 0; i < n; i++) {
        body.position = (b2Vec2){boxes[i].x, boxes[i].y};
        body.rotation = (b2Rot){cosf(boxes[i].angle), sinf(boxes[i].angle)};
        body.linearVelocity = velocities[i].linear;
        body.angularVelocity = velocities[i].angular;
        simulation->movers[i] = add_box(b2CreateBody(simulation->world, &body),
                                        b2MakeBox(boxes[i].width / 2, boxes[i].height / 2), true, i);
    }
    return simulation;
}

void step_simulation(Simulation *simulation, float seconds) {
    b2World_Step(simulation->world, seconds, 1);
}

void turn_back(Simulation *simulation) {
    for (int i = 0; i < simulation->count; i++) {
        b2BodyId body = b2Shape_GetBody(simulation->movers[i]);
        b2Body_SetLinearVelocity(body, b2Neg(b2Body_GetLinearVelocity(body)));
        b2Body_SetAngularVelocity(body, -b2Body_GetAngularVelocity(body));
    }
}

/* Row i of `others` gets the numbers of up to `most` shapes that mover i overlaps. */
void list_overlaps(Simulation *simulation, int most, int *others) {
    b2ShapeId found[most];
    for (int i = 0; i < simulation->count; i++) {
        int count = b2Shape_GetSensorOverlaps(simulation->movers[i], found, most);
        for (int k = 0; k < count; k++) others[i * most + k] = (intptr_t)b2Shape_GetUserData(found[k]);
    }
}

/* Box2D's character mover: gather planes, solve them and cast, until the capsule stays put. */
typedef struct { int count; b2CollisionPlane planes[8]; } Planes;

static bool keep_plane(b2ShapeId shape, const b2PlaneResult *found, void *context) {
    Planes *kept = context;
    if (kept->count < 8) kept->planes[kept->count++] = (b2CollisionPlane){found->plane, 1e30f, 0, true};
    return true;
}

void slide_capsule(int n, const Simulation *level, const b2Capsule *capsule, const b2Vec2 *start,
                   const b2Vec2 *motions, b2Vec2 *positions) {
    b2QueryFilter filter = b2DefaultQueryFilter();
    b2Vec2 at = *start;
    for (int i = 0; i < n; i++) {
        b2Vec2 goal = b2Add(at, motions[i]);
        for (int round = 0; round < 5; round++) {
            b2Capsule placed = {b2Add(capsule->center1, at), b2Add(capsule->center2, at), capsule->radius};
            Planes near;
            near.count = 0;
            b2World_CollideMover(level->world, &placed, filter, keep_plane, &near);
            b2Vec2 move = b2SolvePlanes(b2Sub(goal, at), near.planes, near.count).translation;
            move = b2MulSV(b2World_CastMover(level->world, &placed, move, filter), move);
            at = b2Add(at, move);
            if (b2LengthSquared(move) < 0.01f * 0.01f) break;
        }
        positions[i] = at;
    }
}
