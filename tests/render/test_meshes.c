/* Where meshes land in the picture, what they cost, and what the id pass knows of them. */
#include "studio.h"

static const tsp_color grey = {0.5F, 0.5F, 0.5F, 1};

TEST(a_mesh_lands_where_its_matrix_puts_it_in_its_own_srgb_colour) {
    begin_frame();
    draw_card(2, 1, 1, tsp_rgb(0x4080c0), 7);
    const tsp_capture *shot = capture_flat();
    tsp_blob card = blob(shot, 7);
    assert_int_equal(card.area, PIXELS_PER_METRE * PIXELS_PER_METRE);
    assert_near(card.x, WIDTH / 2.0 + 2 * PIXELS_PER_METRE, 0.01);
    assert_near(card.y, HEIGHT / 2.0 - PIXELS_PER_METRE, 0.01);
    for (int channel = 0; channel < 3; channel++) {
        assert_near(pixel(shot, 120, 40)[channel], 0x40 * (channel + 1), 1);
    }
    assert_near(shot->data[40 * WIDTH + 120].depth, 10, 1e-3);
}

TEST(edges_are_smoothed_in_linear_light) {
    begin_frame();
    draw_card(0.5F / PIXELS_PER_METRE, 0, 2, grey, 1);
    assert_near(light_at(capture_flat(), tsp_v3(1.02F, 0, 0)), 0.25, 0.02);
}

static tsp_render_stats draw_crowd(size_t count) {
    studio *set = begin_frame();
    for (size_t i = 0; i < count; i++) {
        tsp_mat4 at = placed(tsp_v3((float)(i % 5) - 2, (float)(i % 3), -(float)(i % 7)),
                             tsp_v3(0.1F, 0.1F, 0.1F));
        tsp_draw_mesh(set->renderer, i % 2 ? set->cube : set->card, set->matt, &at);
    }
    capture_flat();
    return tsp_renderer_stats(set->renderer);
}

TEST(draw_calls_do_not_grow_with_the_items) {
    tsp_render_stats few = draw_crowd(2);
    tsp_render_stats many = draw_crowd(2000);
    assert_int_equal(many.drawn, 2000);
    assert_int_equal(many.draw_calls, few.draw_calls);
}

/* A narrow view must show the same as the middle of a wide one, which culls nothing. */
TEST(culling_drops_what_is_out_of_view_and_nothing_that_shows) {
    uint64_t seed = 5;
    studio *set = begin_frame();
    for (uint32_t id = 1; id <= 300; id++) {
        tsp_item item = tsp_item_of(set->cube, set->matt);
        tsp_pose pose = {random_vec3(&seed, 7), random_rotation(&seed), random_vec3(&seed, 1)};
        item.matrix = tsp_mat4_compose(pose, random_vec3(&seed, 1));
        item.id = id;
        tsp_draw(set->renderer, &item);
    }
    tsp_pass pass = flat_pass();
    pass.view.lens.ortho_size *= 4;
    const tsp_capture *wide = render_and_capture(&pass);
    assert_int_equal(tsp_renderer_stats(set->renderer).culled, 0);
    pass.view.lens.ortho_size /= 4;
    pass.viewport = (tsp_rect){0.375F, 0.375F, 0.25F, 0.25F};
    const tsp_capture *narrow = render_and_capture(&pass);
    assert_above(tsp_renderer_stats(set->renderer).culled, 100);
    int changed = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        changed += wide->data[i].id != narrow->data[i].id;
    }
    assert_below(changed, 2);
}

TEST(a_mirrored_mesh_keeps_its_front_and_a_back_shows_only_if_double_sided) {
    studio *set = begin_frame();
    tsp_material both = tsp_default_material();
    both.double_sided = true;
    tsp_item item = card_at(0, 0, 1, grey, 1);
    item.matrix = placed(tsp_v3(-2, 0, 0), tsp_v3(-1, 1, 1));
    tsp_draw(set->renderer, &item);
    item.matrix = placed(tsp_v3(0, 0, 0), tsp_v3(-1, 1, -1));
    item.id = 2;
    tsp_draw(set->renderer, &item);
    item.material = material_of(&both);
    item.matrix.m[12] = 2;
    item.id = 3;
    tsp_draw(set->renderer, &item);
    const tsp_capture *shot = capture_flat();
    assert_int_equal(blob(shot, 1).area, 400);
    assert_result(tsp_measure_node(shot, 2, &(tsp_blob){0}, NULL), TSP_NOT_FOUND);
    assert_int_equal(blob(shot, 3).area, 400);
}

TEST(a_texture_stands_upright_and_a_mask_cuts_holes) {
    studio *set = begin_frame();
    /* The top left quarter is red, the bottom right a hole, and the rest black. */
    uint8_t texels[16][16][4] = {0};
    for (int i = 0; i < 256; i++) {
        texels[i / 16][i % 16][0] = i / 16 < 8 && i % 16 < 8 ? 200 : 0;
        texels[i / 16][i % 16][3] = i / 16 >= 8 && i % 16 >= 8 ? 0 : 255;
    }
    tsp_material material = tsp_default_material();
    material.roughness = 1;
    material.texture = &(tsp_image){16, 16, &texels[0][0][0]};
    material.alpha_mode = TSP_ALPHA_MASK;
    tsp_builder_polygon(set->builder, (tsp_vec3[]){{0, -1, 0}, {1, -1, 0}, {1, 0, 0}, {0, 0, 0}},
                        4);
    tsp_item item = card_at(-2, 2, 4, white, 1);
    item.mesh = upload_mesh();
    tsp_material_id twin = material_of(&material);
    item.material = material_of(&material);
    assert_ok(tsp_material_destroy(set->renderer, twin));
    tsp_draw(set->renderer, &item);
    const tsp_capture *shot = capture_flat();
    assert_near(pixel(shot, 60, 40)[0], 200, 1);
    assert_near(pixel(shot, 100, 40)[0], 0, 1);
    assert_near(blob(shot, 1).area, 80 * 80 * 0.75, 30);
    assert_int_equal(shot->data[80 * WIDTH + 100].id, 0);

    /* The texture goes with its last material, and can be given again. */
    assert_ok(tsp_material_destroy(set->renderer, item.material));
    item.material = material_of(&material);
    tsp_draw(begin_frame()->renderer, &item);
    assert_near(pixel(capture_flat(), 60, 40)[0], 200, 1);

    /* At an opacity of 0.3 all of it is a hole, unless the cutoff is lower still. */
    material.color.a = 0.3F;
    for (int kept = 0; kept < 2; kept++) {
        material.alpha_cutoff = kept ? 0.1F : 0.5F;
        item.material = material_of(&material);
        tsp_draw(begin_frame()->renderer, &item);
        assert_int_equal(capture_flat()->data[40 * WIDTH + 60].id, kept);
    }
}

TEST(ghosts_show_one_layer_and_glass_blends_from_far_to_near) {
    studio *set = begin_frame();
    tsp_material glass = tsp_default_material();
    glass.roughness = 1;
    glass.alpha_mode = TSP_ALPHA_BLEND;
    glass.color.a = 0.5F;
    tsp_material_id clear = material_of(&glass);
    for (int layer = 0; layer < 2; layer++) {
        tsp_item ghost = card_at(-2, 0, 1, (tsp_color){0.6F, 0.6F, 0.6F, 0.5F}, 1);
        tsp_item pane = card_at(2, 0, 1, layer ? grey : black, 2);
        pane.material = clear;
        ghost.matrix.m[14] = pane.matrix.m[14] = (float)-layer;
        tsp_draw(set->renderer, &ghost);
        tsp_draw(set->renderer, &pane);
    }
    const tsp_capture *shot = capture_flat();
    assert_near(light_at(shot, tsp_v3(-2, 0, 0)), 0.6 * 0.5, 0.01);
    assert_near(light_at(shot, tsp_v3(2, 0, 0)), 0.5 * 0.5 * 0.5, 0.01);
}

TEST(joints_bend_each_instance_by_its_own_weights_even_into_view) {
    studio *set = begin_frame();
    tsp_vertex_skin foot = {{0}, {1}};
    tsp_vertex_skin head = {{0, 1}, {0.5F, 0.5F}};
    tsp_mesh mesh = {.vertex_count = 4,
                     .triangle_count = 2,
                     .positions = (tsp_vec3[]){{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}},
                     .normals = (tsp_vec3[]){{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}},
                     .skins = (tsp_vertex_skin[]){foot, foot, head, head},
                     .indices = (uint32_t[]){0, 1, 2, 0, 2, 3}};
    tsp_item item = card_at(100, 0, 1, grey, 0);
    assert_ok(tsp_mesh_create(set->renderer, &mesh, &item.mesh, NULL));
    /* A crowd that is out of view comes first, so that the two lie either side of joint 512. */
    item.joints = (tsp_mat4[]){item.matrix, item.matrix};
    item.joint_count = 2;
    for (int i = 0; i < 255; i++) {
        tsp_draw(set->renderer, &item);
    }
    for (item.id = 1; item.id <= 2; item.id++) {
        float x = (float)item.id - 101;
        tsp_mat4 joints[] = {placed(tsp_v3(x, 0, 0), tsp_v3(1, 1, 1)),
                             placed(tsp_v3(x, (float)item.id, 0), tsp_v3(1, 1, 1))};
        item.joints = joints;
        tsp_mat4 before[] = {joints[0], joints[1]};
        before[0].m[12] = before[1].m[12] = x - 0.25F;
        item.previous_joints = item.id == 2 ? before : NULL;
        tsp_draw(set->renderer, &item);
    }
    item.previous_joints = NULL;
    const tsp_capture *shot = capture_flat();
    assert_near(blob(shot, 1).motion, 0, 0.01);
    assert_near(blob(shot, 2).motion, 0.25 * PIXELS_PER_METRE, 0.01);
    assert_near(blob(shot, 1).bounds.height, 1.5 * PIXELS_PER_METRE, 0);
    assert_near(blob(shot, 2).bounds.height, 2.0 * PIXELS_PER_METRE, 0);

    item.joints = &item.matrix;
    item.joint_count = 1;
    tsp_draw(begin_frame()->renderer, &item);
    assert_frame_fails(TSP_INVALID, "its mesh names 2");
}

static tsp_pixel_data draw_node(tsp_scene *scene, tsp_node_id node, float alpha,
                                const tsp_eye *previous) {
    studio *set = begin_frame();
    assert_ok(tsp_scene_update(scene, alpha));
    tsp_frame frame = tsp_scene_finish_frame(scene);
    tsp_item item = tsp_item_of(set->card, set->matt);
    assert_true(tsp_item_follow(&item, scene, &frame, node));
    tsp_draw(set->renderer, &item);
    tsp_pass pass = flat_pass();
    pass.previous_eye = previous;
    const tsp_capture *shot = render_and_capture(&pass);
    tsp_blob card = blob(shot, node.index);
    return shot->data[(int)card.y * WIDTH + (int)card.x];
}

TEST(motion_vectors_follow_node_and_camera_and_a_teleport_resets_them) {
    tsp_scene_def def = tsp_default_scene_def();
    def.motion_vectors = true;
    tsp_scene *scene = NULL;
    tsp_node_id node;
    assert_ok(tsp_scene_create(&def, &scene, NULL));
    assert_ok(tsp_node_create(scene, TSP_NO_NODE, tsp_pose_identity(), &node));
    assert_ok(tsp_scene_begin_tick(scene, 0.1));
    assert_ok(tsp_node_set_position(scene, node, tsp_v3(2, 1, 0)));
    assert_ok(tsp_scene_end_tick(scene));
    draw_node(scene, node, 0.25F, NULL);
    tsp_pixel_data moved = draw_node(scene, node, 0.5F, NULL);
    assert_near(moved.motion_x, 0.5 * PIXELS_PER_METRE, 0.01);
    assert_near(moved.motion_y, -0.25 * PIXELS_PER_METRE, 0.01);

    tsp_pass before = flat_pass();
    before.view.position.x = -1;
    tsp_eye previous = tsp_renderer_eye(begin_frame()->renderer, &before);
    assert_near(draw_node(scene, node, 0.5F, &previous).motion_x, -PIXELS_PER_METRE, 0.01);

    assert_ok(tsp_scene_begin_tick(scene, 0.1));
    assert_ok(tsp_node_teleport(scene, node, tsp_pose_make(tsp_v3(-3, 0, 0), tsp_quat_identity())));
    assert_ok(tsp_scene_end_tick(scene));
    assert_near(draw_node(scene, node, 0.1F, NULL).motion_x, 0, 0.01);

    assert_ok(tsp_node_destroy(scene, node));
    tsp_frame frame = tsp_scene_finish_frame(scene);
    assert_false(tsp_item_follow(&(tsp_item){.id = 0}, scene, &frame, node));
    tsp_scene_destroy(scene);
}

TEST(viewports_show_their_own_queues_and_a_resize_keeps_shapes) {
    studio *set = begin_frame();
    assert_ok(tsp_window_resize(set->window, 301, 60));
    begin_frame();
    tsp_pass pass = flat_pass();
    pass.viewport = (tsp_rect){0, 0, 0.5F, 1};
    draw_card(0, 0, 2, grey, 1);
    tsp_renderer_render(set->renderer, &pass);
    tsp_renderer_clear_queue(set->renderer);
    draw_card(0, 0, 4, grey, 2);
    pass.viewport.x = 0.5F;
    const tsp_capture *shot = render_and_capture(&pass);
    assert_ok(tsp_window_resize(set->window, WIDTH, HEIGHT));
    assert_int_equal(shot->image.width, 301);
    assert_near(blob(shot, 1).x, 301 * 0.25, 1);
    assert_near(blob(shot, 1).bounds.width, 20, 1);
    assert_near(blob(shot, 2).x, 301 * 0.75, 1);
    assert_near(blob(shot, 2).bounds.width, 40, 1);
}

TEST(a_target_takes_any_view_and_projection) {
    studio *set = begin_frame();
    tsp_target *target = NULL;
    assert_ok(tsp_target_create(set->renderer, (tsp_extent){100, 50, 1}, &target, NULL));
    tsp_capture *shot = NULL;
    assert_result(tsp_capture_create(set->renderer, target, &shot, NULL), TSP_WRONG_STATE);
    tsp_pass pass = flat_pass();
    pass.view.lens = tsp_default_lens();
    pass.view.lens.offset_x = 0.25F;
    tsp_eye eye = {tsp_view_matrix(&pass.view), tsp_lens_matrix(&pass.view.lens, 2)};
    pass.view = tsp_default_pass().view;
    pass.eye = &eye;
    pass.target = target;
    draw_card(0, 0, 2, grey, 1);
    tsp_renderer_render(set->renderer, &pass);
    tsp_target_finish(target, false);
    assert_ok(tsp_capture_create(set->renderer, target, &shot, NULL));
    assert_near(blob(shot, 1).x, 25, 0.5);
    tsp_capture_destroy(shot);
    tsp_target_destroy(target);
}

TEST(bad_input_is_named_and_the_rest_of_the_frame_is_drawn) {
    studio *set = begin_frame();
    draw_card(NAN, 0, 1, grey, 9);
    draw_card(0, 0, 1, grey, 1);
    tsp_pass pass = flat_pass();
    tsp_renderer_render(set->renderer, &pass);
    assert_frame_fails(TSP_NOT_FINITE, "id 9");
    assert_int_equal(tsp_renderer_stats(set->renderer).drawn, 1);

    pass.view.lens.far_plane = pass.view.lens.near_plane;
    tsp_renderer_render(begin_frame()->renderer, &pass);
    assert_frame_fails(TSP_INVALID, "lens");

    tsp_builder_box(set->builder, tsp_v3(1, 1, 1));
    tsp_item item = tsp_item_of(upload_mesh(), TSP_PLAIN_MATERIAL);
    assert_ok(tsp_mesh_destroy(set->renderer, item.mesh));
    tsp_builder_box(set->builder, tsp_v3(1, 1, 1));
    assert_int_equal(upload_mesh().index, item.mesh.index);
    assert_result(tsp_mesh_destroy(set->renderer, item.mesh), TSP_STALE_ID);
    tsp_draw(begin_frame()->renderer, &item);
    assert_frame_fails(TSP_STALE_ID, "mesh");

    tsp_error error;
    tsp_vec3 points[3] = {{0, 0, 0}};
    tsp_mesh mesh = {3, points, points, .triangle_count = 1, .indices = (uint32_t[]){0, 1, 3}};
    assert_result(tsp_mesh_create(set->renderer, &mesh, &item.mesh, &error), TSP_INVALID);
    assert_contains(error.message, "triangle 0 names vertex 3");
}

TEST(a_detail_is_left_out_where_it_would_be_too_small) {
    studio *set = begin_frame();
    for (uint32_t id = 1; id <= 2; id++) {
        /* Its bounds are as wide as its diagonal: 28 pixels, and 57. */
        tsp_item item = card_at(3 * (float)id - 5, 0, (float)id, grey, id);
        item.least_pixels = 40;
        tsp_draw(set->renderer, &item);
    }
    const tsp_capture *shot = capture_flat();
    assert_result(tsp_measure_node(shot, 1, &(tsp_blob){0}, NULL), TSP_NOT_FOUND);
    assert_int_equal(blob(shot, 2).area, 4 * PIXELS_PER_METRE * PIXELS_PER_METRE);
}

RUN_TESTS(cmocka_unit_test(a_mesh_lands_where_its_matrix_puts_it_in_its_own_srgb_colour),
          cmocka_unit_test(edges_are_smoothed_in_linear_light),
          cmocka_unit_test(draw_calls_do_not_grow_with_the_items),
          cmocka_unit_test(culling_drops_what_is_out_of_view_and_nothing_that_shows),
          cmocka_unit_test(a_mirrored_mesh_keeps_its_front_and_a_back_shows_only_if_double_sided),
          cmocka_unit_test(a_texture_stands_upright_and_a_mask_cuts_holes),
          cmocka_unit_test(ghosts_show_one_layer_and_glass_blends_from_far_to_near),
          cmocka_unit_test(joints_bend_each_instance_by_its_own_weights_even_into_view),
          cmocka_unit_test(motion_vectors_follow_node_and_camera_and_a_teleport_resets_them),
          cmocka_unit_test(viewports_show_their_own_queues_and_a_resize_keeps_shapes),
          cmocka_unit_test(a_target_takes_any_view_and_projection),
          cmocka_unit_test(bad_input_is_named_and_the_rest_of_the_frame_is_drawn),
          cmocka_unit_test(a_detail_is_left_out_where_it_would_be_too_small))
