/* Loops around Embree 4. A polygon's edge is a wall of one quad, and rays run at half its height. */
#include <embree4/rtcore.h>
#include <math.h>

typedef struct { float x, y; } Point;
enum { PACKET = 16 };

RTCScene make_scene(int n, const Point (*edges)[2]) {
    RTCDevice device = rtcNewDevice("threads=1");
    RTCScene scene = rtcNewScene(device);
    RTCGeometry walls = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_QUAD);
    float *vertices = rtcSetNewGeometryBuffer(walls, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                              3 * sizeof(float), 4 * n);
    unsigned *corners = rtcSetNewGeometryBuffer(walls, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT4,
                                                4 * sizeof(unsigned), n);
    for (int i = 0; i < 4 * n; i++) {
        Point end = edges[i / 4][i % 4 == 1 || i % 4 == 2];
        vertices[3 * i] = end.x;
        vertices[3 * i + 1] = end.y;
        vertices[3 * i + 2] = i % 4 < 2 ? -1 : 1;
        corners[i] = i;
    }
    rtcCommitGeometry(walls);
    rtcAttachGeometry(scene, walls);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    rtcCommitScene(scene);
    return scene;
}

void cast_singly(int n, RTCScene scene, const Point *origins, const Point *directions, float limit,
                 float *distances) {
    for (int i = 0; i < n; i++) {
        struct RTCRayHit cast = {
            .ray = {.org_x = origins[i].x, .org_y = origins[i].y, .dir_x = directions[i].x,
                    .dir_y = directions[i].y, .tfar = limit, .mask = -1},
            .hit.geomID = RTC_INVALID_GEOMETRY_ID};
        rtcIntersect1(scene, &cast, NULL);
        distances[i] = cast.hit.geomID == RTC_INVALID_GEOMETRY_ID ? INFINITY : cast.ray.tfar;
    }
}

void cast_in_packets(int n, RTCScene scene, const Point *origins, const Point *directions,
                     float limit, float *distances) {
    struct RTCIntersectArguments options;
    rtcInitIntersectArguments(&options);
    options.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    for (int first = 0; first < n; first += PACKET) {
        int count = n - first < PACKET ? n - first : PACKET;
        _Alignas(64) int valid[PACKET] = {0};
        struct RTCRayHit16 casts = {0};
        for (int k = 0; k < count; k++) {
            valid[k] = -1;
            casts.ray.mask[k] = ~0u;
            casts.ray.org_x[k] = origins[first + k].x;
            casts.ray.org_y[k] = origins[first + k].y;
            casts.ray.dir_x[k] = directions[first + k].x;
            casts.ray.dir_y[k] = directions[first + k].y;
            casts.ray.tfar[k] = limit;
            casts.hit.geomID[k] = RTC_INVALID_GEOMETRY_ID;
        }
        rtcIntersect16(valid, scene, &casts, &options);
        for (int k = 0; k < count; k++)
            distances[first + k] =
                casts.hit.geomID[k] == RTC_INVALID_GEOMETRY_ID ? INFINITY : casts.ray.tfar[k];
    }
}
