#include "yard.h"

#include "physics/wheel_cast.h"

#define DOWN tsp_v3(0, -1, 0)

static tsp_ray_hit hit_by(const tsp_world *world, tsp_ray ray) {
    tsp_ray_hit hit;
    assert_ok(tsp_world_cast_ray(world, &ray, &hit));
    return hit;
}

TEST(rays_find_a_height_field_its_surfaces_and_its_holes) {
    tsp_world *world = make_world(60, G);
    float samples[41 * 31];
    uint8_t surface_of[40 * 30];
    for (int i = 0; i < 41 * 31; i++) {
        int row = i / 41;
        samples[i] = 0.5F * (float)(i % 41) - 0.25F * (float)row;
        surface_of[i % (40 * 30)] = i % 3 == 2 ? TSP_HOLE : (uint8_t)(i % 3);
    }
    tsp_surface surfaces[] = {{.tag = 10}, {.tag = 11}};
    tsp_ground_def def = tsp_default_ground_def();
    def.kind = TSP_GROUND_HEIGHTS;
    def.heights = (tsp_ground_heights){samples, 41, 31, 2, 0.5F};
    def.position = dv3(1e6, 5, -3e6);
    def.surfaces = surfaces;
    def.surface_count = 2;
    def.surface_of = surface_of;
    add_ground(world, &def);
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        dvec3 local = dv3(random_between(&seed, 0, 80), 0, random_between(&seed, 0, 15));
        uint32_t cell = (uint32_t)(local.z * 2) * 40 + (uint32_t)(local.x / 2);
        local.y = 0.25 * local.x - 0.5 * local.z;
        dvec3 point = dv_add(def.position, local);
        tsp_vec3 way = tsp_vec3_normalize(tsp_vec3_add(DOWN, random_vec3(&seed, 0.5F)));
        tsp_ray ray = tsp_ray_from(dv_add_scaled(point, dv_from(way), -50), way, INFINITY);
        tsp_ray_hit hit;
        assert_result(tsp_world_cast_ray(world, &ray, &hit),
                      cell % 3 == 2 ? TSP_NOT_FOUND : TSP_OK);
        if (cell % 3 != 2) {
            assert_dvec3_near(hit.point, point, 1e-6);
            assert_vec3_near(hit.normal, tsp_vec3_normalize(tsp_v3(-0.25F, 1, 0.5F)), 1e-6);
            assert_int_equal(hit.part, cell);
            assert_int_equal(hit.surface.tag, 10 + cell % 3);
        }
    }
    free_world(world);
}

TEST(no_ray_slips_between_triangles) {
    tsp_world *world = make_world(60, G);
    add_bumps(world, 1, 0.5F, dv3(0, 0, 0));
    for (int x = -30; x < 30; x++) {
        for (int z = -30; z < 30; z += 3) {
            hit_by(world, tsp_ray_from(dv3(0.5 * x, 3, 0.5 * z), DOWN, 4));
        }
    }
    free_world(world);
}

TEST(no_slanted_ray_slips_through_the_seam_of_two_huge_triangles) {
    const float size = 1e6F;
    const tsp_vec3 corners[6] = {{-size, 0, -size}, {size, 0, -size}, {size, 0, size},
                                 {-size, 0, -size}, {size, 0, size},  {-size, 0, size}};
    tsp_world *world = make_world(60, G);
    add_triangles(world, corners, 2);
    uint64_t seed = 3;
    for (int i = 0; i < 1000; i++) {
        double along = random_between(&seed, -9, 9);
        tsp_vec3 way = tsp_vec3_normalize(tsp_vec3_add(DOWN, random_vec3(&seed, 0.3F)));
        dvec3 from = dv_add_scaled(dv3(along, 0, along), dv_from(way), -2);
        assert_near(hit_by(world, tsp_ray_from(from, way, 4)).distance, 2, 1e-5);
    }
    free_world(world);
}

TEST(rays_and_balls_hit_each_shape_and_skip_what_they_are_told_to) {
    for (int kind = 0; kind < SHAPE_KINDS; kind++) {
        tsp_world *world = make_world(60, G);
        tsp_body_id ground = kind % 2 ? add_ground(world, NULL) : add_cracked_floor(world);
        tsp_body_id body = add_shape(world, shape_of_kind(kind, 2), dv3(0.3, 3, 0.3), ZERO);
        tsp_ray ray = tsp_ray_from(dv3(0.3, 10, 0.3), tsp_v3(0, -7, 0), 20);
        assert_true(tsp_body_same(hit_by(world, ray).body, body));
        assert_near(hit_by(world, ray).distance, 6, 1e-5);
        ray.radius = 0.5F;
        assert_near(hit_by(world, ray).distance, 5.5, 1e-5);
        assert_dvec3_near(hit_by(world, ray).point, dv3(0.3, 4, 0.3), 1e-4);
        ray.static_only = true;
        assert_near(hit_by(world, ray).distance, 9.5, 1e-5);
        ray.static_only = false;
        ray.ignore = body;
        assert_true(tsp_body_same(hit_by(world, ray).body, ground));
        assert_near(hit_by(world, tsp_ray_from(dv3(0.3, 3, 0.3), DOWN, 9)).distance, 3, 1e-9);
        ray.mask = 2;
        tsp_ray_hit hit;
        assert_result(tsp_world_cast_ray(world, &ray, &hit), TSP_NOT_FOUND);
        free_world(world);
    }
}

static tsp_body_id add_chassis(tsp_world *world) {
    tsp_body_id chassis = add_shape(world, shape_of_kind(0, 0.1F), dv3(0, 9, 0), ZERO);
    tsp_world_set_wheel_reach(world, chassis, 2, dv3(0, 0, 0));
    return chassis;
}

static tsp_wheel_cast wheel_at(double x, double z) {
    return (tsp_wheel_cast){dv3(x, 1, z), dv3(0, -1, 0), dv3(1, 0, 0), 1, 0.3, 0.1};
}

static tsp_wheel_hit cast_wheel(tsp_world *world, tsp_body_id chassis, tsp_wheel_cast cast) {
    /* The shortest turn from −Y to the cast's direction. */
    dvec3 way = cast.direction;
    tsp_quat tilt = dq_to_float((dquat){-way.z, 0, way.x, 1 - way.y});
    assert_ok(tsp_body_teleport(world, chassis, cast.origin, tilt));
    tsp_wheel_hit hit;
    tsp_world_cast_wheels(world, chassis.index, &cast, 1, &hit);
    assert_non_null(hit.surface);
    return hit;
}

TEST(a_wheel_feels_a_cracked_mesh_as_a_plane) {
    tsp_world *worlds[] = {make_world(60, G), make_world(60, G)};
    add_ground(worlds[0], NULL);
    add_cracked_floor(worlds[1]);
    tsp_body_id chassis[] = {add_chassis(worlds[0]), add_chassis(worlds[1])};
    uint64_t seed = 2;
    for (int i = 0; i < 3000; i++) {
        tsp_wheel_cast cast = wheel_at(-0.0005 + i % 7, random_between(&seed, -18, 18));
        if (i % 2) {
            cast.direction =
                dv_unit_or(dv_from(tsp_vec3_add(DOWN, random_vec3(&seed, 0.3F))), cast.axle);
            cast.axle = dv_unit_or(dv3(1, random_between(&seed, -0.3F, 0.3F), 0.4), cast.axle);
        }
        tsp_wheel_hit plane = cast_wheel(worlds[0], chassis[0], cast);
        tsp_wheel_hit mesh = cast_wheel(worlds[1], chassis[1], cast);
        assert_near(plane.point.y, 0, 1e-12);
        assert_near(mesh.distance, plane.distance, 1e-12);
        assert_dvec3_near(mesh.normal, plane.normal, 1e-12);
    }
    free_world(worlds[0]);
    free_world(worlds[1]);
}

TEST(a_hub_rises_over_a_kerb_along_the_tyres_arc) {
    for (int kind = 0; kind < 3; kind++) {
        tsp_world *world = make_world(60, G);
        add_ground(world, NULL);
        double edge_radius = kind == 2 ? 0.05 : 0;
        tsp_shape pipe = tsp_capsule_shape(0.05F, 9);
        pipe.rotation = tsp_quat_about(tsp_v3(0, 0, 1), (float)TSP_PI / 2);
        tsp_body_id kerb =
            kind == 0   ? add_quad(world, tsp_v3(-5, 0.12F, 0), tsp_v3(9, 0, 0), tsp_v3(0, 0, 9))
            : kind == 1 ? add_static_box(world, tsp_v3(9, 0.24F, 8), dv3(0, 0, 4))
                        : add_shape(world, pipe, dv3(0, 0.07, 0), ZERO);
        tsp_body_id chassis = add_chassis(world);
        for (int i = 0; i <= 40; i++) {
            double z = -0.01 * i;
            double arc = 0.3 + edge_radius;
            double hub = dmax(0.12 - edge_radius + sqrt(dmax(arc * arc - z * z, 0)), 0.3);
            tsp_wheel_hit hit = cast_wheel(world, chassis, wheel_at(0.1, z));
            assert_near(1 - hit.distance, hub, 3e-4);
            if (hub > 0.301) {
                assert_near(hit.normal.z, z / arc, 0.011);
                assert_int_equal(hit.body, kerb.index);
                assert_int_equal(hit.moves, kind == 2);
            }
        }
        free_world(world);
    }
}

TEST(a_round_wheel_stops_where_a_swept_ball_does_on_any_bumps) {
    for (int fine = 0; fine < 2; fine++) {
        tsp_world *world = make_world(60, G);
        add_bumps(world, fine ? 0.1F : 1, fine ? 0.03F : 0.4F, dv3(5000, 0, 0));
        tsp_body_id chassis = add_chassis(world);
        uint64_t seed = 3;
        for (int i = 0; i < 200; i++) {
            tsp_vec3 place = random_vec3(&seed, 2.5F);
            tsp_wheel_cast cast = wheel_at(5000.0 + place.x, place.z);
            cast.half_width = cast.radius;
            tsp_wheel_hit hit = cast_wheel(world, chassis, cast);
            tsp_ray ball = tsp_ray_from(cast.origin, DOWN, 1);
            ball.radius = 0.3F;
            assert_near(hit.distance, hit_by(world, ball).distance, 3e-4);
        }
        free_world(world);
    }
}

TEST(a_wheel_finds_all_of_a_hulls_nearly_flat_top) {
    uint64_t seed = 4;
    for (int trial = 0; trial < 30; trial++) {
        tsp_world *world = make_world(60, G);
        tsp_vec3 points[50];
        for (int i = 0; i < 50; i++) {
            int row = i / 5 % 5;
            tsp_vec3 exact = tsp_v3((float)(i % 5 - 2), i < 25 ? 0.5F : 0, (float)(row - 2));
            points[i] = tsp_vec3_add(exact, random_vec3(&seed, trial % 2 ? 1e-4F : 1e-5F));
        }
        add_shape(world, tsp_hull_shape(points, 50), dv3(0, 0, 0), ZERO);
        tsp_body_id chassis = add_chassis(world);
        for (int i = 0; i < 30; i++) {
            tsp_vec3 place = random_vec3(&seed, 1.99F);
            assert_near(cast_wheel(world, chassis, wheel_at(place.x, place.z)).distance, 0.2, 1e-3);
        }
        free_world(world);
    }
}

TEST(a_plane_is_alone_only_while_nothing_else_is_in_reach) {
    tsp_world *world = make_world(60, 0);
    tsp_body_id chassis = add_chassis(world);
    tsp_wheel_hit plane;
    assert_false(tsp_world_lone_plane(world, chassis.index, &plane));
    add_ground(world, NULL);
    add_shape(world, tsp_sphere_shape(1), dv3(1.5, 9, -8), tsp_v3(0, 0, 10));
    for (int i = 0; i < 16; i++) {
        assert_int_equal(tsp_world_lone_plane(world, chassis.index, &plane), hypot(1.5, i - 8) > 3);
        tick(world, 0.1);
    }
    free_world(world);
}

static double lowest_corner(const tsp_world *world, tsp_body_id box, tsp_vec3 size) {
    tsp_body_state now = tsp_body_get_state(world, box);
    tsp_vec3 up = tsp_quat_rotate(tsp_quat_inverse(now.rotation), UP);
    return now.position.y - dv_dot(dv_abs(dv_from(up)), dv_from(size)) / 2;
}

TEST(a_box_that_tumbles_over_triangles_sinks_under_a_tenth_of_its_height_at_any_step_rate) {
    uint64_t seed = 9;
    for (int trial = 0; trial < 60; trial++) {
        int step_hz = trial % 3 ? 10 * (trial % 3) : 60;
        tsp_world *world = make_world(step_hz, G);
        add_bumps(world, 3, 0, dv3(0, 0, 0));
        tsp_shape shape = tsp_box_shape(CAR_SIZE);
        tsp_body_def def = body_of(&shape, dv3(0, 4, 0));
        def.rotation = random_rotation(&seed);
        def.velocity = random_vec3(&seed, 12);
        def.angular_velocity = random_vec3(&seed, 6);
        tsp_body_id box = add(world, &def);
        for (int step = 0; step < 4 * step_hz; step++) {
            tick(world, 1.0 / step_hz);
            assert_above(lowest_corner(world, box, shape.size), -shape.size.y / 10);
        }
        free_world(world);
    }
}

TEST(an_edge_that_lands_in_the_seam_between_two_blocks_is_held_up) {
    for (int millimetres = 0; millimetres <= 40; millimetres += 4) {
        tsp_world *world = make_world(10, 0);
        add_quad(world, tsp_v3(-9, 0, -0.001F), tsp_v3(20, 0, 0), tsp_v3(0, 0, -9));
        add_quad(world, tsp_v3(-9, 0, 0), tsp_v3(20, 0, 0), tsp_v3(0, 0, 9));
        add_quad(world, tsp_v3(-9, 0, 0), tsp_v3(20, 0, 0), tsp_v3(0, -1, 0));
        tsp_shape shape = shape_of_kind(0, 0.6F);
        tsp_body_def def = body_of(&shape, dv3(0, 0, 0.001 * millimetres));
        def.rotation = tsp_quat_about(tsp_v3(1, 0, 0), 0.07F);
        def.velocity = tsp_v3(0, -4, 25);
        def.surface.friction = 0;
        dvec3 edge = dv_from(tsp_quat_rotate(def.rotation, tsp_v3(0, -0.3F, 0.3F)));
        def.position = dv_add_scaled(dv_sub(def.position, edge), dv_from(def.velocity), -0.01);
        tsp_body_id box = add(world, &def);
        run(world, 0.2);
        assert_above(lowest_corner(world, box, shape.size), -0.01);
        assert_near(velocity_of(world, box).z, 25, 0.05);
        free_world(world);
    }
}

TEST(a_mesh_that_was_modelled_z_up_is_a_floor_once_turned) {
    tsp_world *world = make_world(60, G);
    const tsp_vec3 corners[] = {{-9, -9, 2}, {9, -9, 2}, {0, 9, 2}};
    tsp_ground_def def = tsp_default_ground_def();
    def.kind = TSP_GROUND_MESH;
    def.mesh = (tsp_ground_mesh){.vertices = corners, .vertex_count = 3, .triangle_count = 1};
    def.position = dv3(100, 5, 0);
    def.rotation = tsp_quat_about(tsp_v3(1, 0, 0), (float)-TSP_PI / 2);
    add_ground(world, &def);
    tsp_body_id ball = add_shape(world, tsp_sphere_shape(1), dv3(100, 9, 0), ZERO);
    run(world, 3);
    assert_dvec3_near(position_of(world, ball), dv3(100, 5 + 2 + 1, 0), 0.01);
    free_world(world);
}

RUN_TESTS(cmocka_unit_test(
              a_box_that_tumbles_over_triangles_sinks_under_a_tenth_of_its_height_at_any_step_rate),
          cmocka_unit_test(an_edge_that_lands_in_the_seam_between_two_blocks_is_held_up),
          cmocka_unit_test(rays_find_a_height_field_its_surfaces_and_its_holes),
          cmocka_unit_test(no_ray_slips_between_triangles),
          cmocka_unit_test(no_slanted_ray_slips_through_the_seam_of_two_huge_triangles),
          cmocka_unit_test(rays_and_balls_hit_each_shape_and_skip_what_they_are_told_to),
          cmocka_unit_test(a_wheel_feels_a_cracked_mesh_as_a_plane),
          cmocka_unit_test(a_hub_rises_over_a_kerb_along_the_tyres_arc),
          cmocka_unit_test(a_round_wheel_stops_where_a_swept_ball_does_on_any_bumps),
          cmocka_unit_test(a_wheel_finds_all_of_a_hulls_nearly_flat_top),
          cmocka_unit_test(a_plane_is_alone_only_while_nothing_else_is_in_reach),
          cmocka_unit_test(a_mesh_that_was_modelled_z_up_is_a_floor_once_turned))
