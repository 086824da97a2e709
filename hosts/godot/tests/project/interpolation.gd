extends "test.gd"

## rad/s: 270° in each of 10 ticks a second.
const FAST := TAU * 7.5

var branch := TruespinInterpolation3D.new()
var node := Node3D.new()


func _ready() -> void:
	add(node, add(branch))


func drawn(of: Node3D = node) -> Transform3D:
	return TruespinInterpolation3D.get_drawn_transform(of)


## The worst angle in degrees, over some frames, between `of` and a steady turn about Z from now.
func spin_error(of: Node3D, rate: float, count: int) -> float:
	await frames(15)
	var start := drawn(of).basis.x.signed_angle_to(Vector3.RIGHT, Vector3.FORWARD)
	start -= rate * drawn_time()
	var worst := 0.0
	for i: int in count:
		await frames(1)
		var expected := Vector3.RIGHT.rotated(Vector3.BACK, start + rate * drawn_time())
		worst = maxf(worst, rad_to_deg(drawn(of).basis.x.angle_to(expected)))
	return worst


func spin(delta: float, rate: float = FAST) -> void:
	node.basis = Basis(Vector3.BACK, fmod(rate * time, TAU))
	TruespinInterpolation3D.set_turn(node, Vector3.BACK, rate * delta)


func slide(_delta: float) -> void:
	node.position.x = time


func test_270_degrees_a_tick_are_drawn_within_a_tenth_of_a_degree() -> void:
	each_tick = spin
	var error := await spin_error(node, FAST, 60)
	print("270° a tick: drawn within %.4f°" % error)
	expect_near(error, 0, 0.1, "the error")


func test_an_angular_velocity_gives_the_turns_too() -> void:
	each_tick = func(_delta: float) -> void:
		node.basis = Basis(Vector3.BACK, fmod(-3 * FAST * time, TAU))
		TruespinInterpolation3D.set_angular_velocity(node, Vector3.FORWARD * 3 * FAST)
	expect_near(await spin_error(node, -3 * FAST, 30), 0, 0.1, "the error")


func test_a_mirrored_node_turns_the_way_that_godot_turns_it() -> void:
	node.scale.x = -1
	each_tick = func(delta: float) -> void:
		node.rotate_object_local(Vector3.BACK, FAST * delta)
		TruespinInterpolation3D.set_turn(node, Vector3.BACK, FAST * delta)
	expect_near(await spin_error(node, -FAST, 30), 0, 0.1, "the error")


func test_whole_turns_are_drawn_though_the_transform_never_changes() -> void:
	each_tick = func(_delta: float) -> void:
		TruespinInterpolation3D.set_turn(node, Vector3.BACK, TAU)
	expect_near(await spin_error(node, 10 * TAU, 30), 0, 0.1, "the error")


func test_a_rigid_body_gives_its_own_rates() -> void:
	var body := RigidBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = SphereShape3D.new()
	body.add_child(shape)
	body.gravity_scale = 0
	body.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.angular_velocity = Vector3.BACK * 40
	add(body, node)
	await ticks(2)
	expect_near(await spin_error(shape, 40, 30), 0, 0.1, "the error")


func test_a_velocity_bends_the_path() -> void:
	each_tick = func(_delta: float) -> void:
		node.position = Vector3.RIGHT.rotated(Vector3.UP, 5 * time)
		TruespinInterpolation3D.set_linear_velocity(node, Vector3.UP.cross(node.position) * 5)
	await frames(15)
	for i: int in 12:
		await frames(1)
		expect_near(drawn().origin.length(), 1, 0.002, "the radius") # A chord would give 0.97.


func test_a_reset_is_not_drawn_as_a_streak() -> void:
	var child := add(Node3D.new(), node)
	await frames(15)
	for wait: Callable in [ticks, frames]:
		await wait.call(1)
		child.position.y += 100
		child.reset_physics_interpolation()
		for i: int in 8:
			await frames(1)
			expect_near(drawn(child).origin.y, child.position.y, 1e-4, "the height")


func test_a_jump_without_a_reset_is_blended() -> void:
	await frames(15)
	await ticks(1)
	node.position.y = 100
	await frames(3)
	var fraction := Engine.get_physics_interpolation_fraction()
	expect_near(drawn().origin.y, 100 * fraction, 1e-3, "the height")


func test_a_new_node_starts_where_it_is_put_and_rides_its_parent() -> void:
	each_tick = slide
	await frames(15)
	for wait: Callable in [ticks, frames]:
		await wait.call(1)
		var child := add(Node3D.new(), node)
		child.position.y = 5
		for i: int in 8:
			await frames(1)
			var expected := Vector3(drawn_time(), 5, 0)
			expect_near(drawn(child).origin.distance_to(expected), 0, 1e-4, "the gap")
		child.queue_free()


func test_a_paused_branch_rests_and_goes_on() -> void:
	each_tick = spin
	await frames(15)
	get_tree().paused = true
	await frames(7)
	for i: int in 8:
		await frames(1)
		expect(drawn().is_equal_approx(node.global_transform), "the latest pose")
	get_tree().paused = false
	expect_near(await spin_error(node, FAST, 12), 0, 0.1, "the error")


func test_the_time_scale_is_followed() -> void:
	each_tick = spin
	for factor: float in [0.25, 3.0, 0.0, 1.0]:
		Engine.time_scale = factor
		expect_near(await spin_error(node, FAST, 12), 0, 0.1, "the error at %s" % factor)


func test_a_body_does_not_run_back_when_the_time_scale_changes() -> void:
	var body := RigidBody3D.new()
	body.gravity_scale = 0
	body.linear_velocity.x = 30
	add(body, branch)
	await frames(15)
	for factor: float in [0.1, 1.0, 0.0, 1.0]:
		Engine.time_scale = factor
		for i: int in 24:
			var before := drawn(body).origin.x
			await frames(1)
			expect_near(drawn(body).origin.x - before, 0.25, 0.26, "the way in a frame")


func test_several_ticks_in_a_frame_are_drawn_right() -> void:
	Engine.physics_ticks_per_second = 144
	each_tick = spin.bind(14.4 * FAST)
	expect_near(await spin_error(node, 14.4 * FAST, 30), 0, 0.1, "the error")


func test_a_tween_in_ticks_is_blended() -> void:
	var tween := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(node, "position:x", 10.0, 10.0)
	await frames(15)
	for i: int in 12:
		await frames(1)
		expect_near(drawn().origin.x, drawn_time(), 1e-4, "the position")


func test_a_node_that_is_off_or_moved_in_frames_rides_its_blended_parent() -> void:
	var off := add(Node3D.new(), node)
	var aimed := add(Node3D.new(), node)
	off.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	each_tick = func(delta: float) -> void:
		slide(delta)
		off.position.y = time
	await frames(15)
	for i: int in 12:
		await frames(1)
		aimed.position.y = i
		expect(drawn(off).origin.is_equal_approx(Vector3(drawn_time(), time, 0)), "the latest tick")
		expect(drawn(aimed).origin.is_equal_approx(Vector3(drawn_time(), i, 0)), "this frame")


func test_top_level_nodes_and_those_under_plain_nodes_do_not_ride() -> void:
	var plain := Node.new()
	node.add_child(plain)
	var loose: Array[Node3D] = [add(Node3D.new(), plain), add(Node3D.new(), node)]
	loose[1].top_level = true
	each_tick = slide
	await frames(20)
	for each: Node3D in loose:
		expect(TruespinInterpolation3D.is_interpolating(each), "a node of the branch")
		expect(drawn(each).is_equal_approx(Transform3D.IDENTITY), "the origin")


func test_a_branch_can_be_handed_to_godot_and_back() -> void:
	each_tick = spin
	await frames(6)
	branch.enabled = false
	expect(await spin_error(node, FAST, 12) > 90, "Godot's error")
	expect(not TruespinInterpolation3D.is_interpolating(node), "no branch")
	branch.enabled = true
	expect_near(await spin_error(node, FAST, 12), 0, 0.1, "the error")


func test_nodes_outside_the_branch_are_drawn_as_the_project_says() -> void:
	var outside := add(Node3D.new())
	each_tick = func(_delta: float) -> void: outside.position.x = time
	await frames(20)
	var expected := drawn_time() if OS.has_feature("interpolated") else time
	expect_near(drawn(outside).origin.x, expected, 1e-4, "the position")


func test_a_branch_looks_unchanged_to_scripts() -> void:
	await frames(2)
	var copy := branch.duplicate()
	expect(node.get_child_count() == 0, "no children")
	expect(copy.get_child(0).get_child_count(true) == 0, "no hidden children in a copy")
	copy.free()


func test_bad_rates_are_refused() -> void:
	await expect_error("_physics_process", func() -> void:
		TruespinInterpolation3D.set_turn(node, Vector3.UP, 1))
	await expect_error("was given null", func() -> void: drawn(null))
	await expect_error("nan", func() -> void:
		await ticks(1)
		node.position.x = 1
		TruespinInterpolation3D.set_turn(node, Vector3.UP, NAN)
		await frames(12))
	expect_near(drawn().origin.x, 1, 1e-6, "the position")
