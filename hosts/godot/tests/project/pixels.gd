extends "test.gd"

## rad/s: 270° in each of 10 ticks a second.
const FAST := TAU * 7.5

var branch := TruespinInterpolation3D.new()
var hub := Node3D.new()
var camera := Camera3D.new()
var ball := MeshInstance3D.new()


func _ready() -> void:
	get_viewport().transparent_bg = true
	var mesh := SphereMesh.new()
	var paint := StandardMaterial3D.new()
	paint.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	mesh.material = paint
	ball.mesh = mesh
	ball.position.x = 2
	camera.set_orthogonal(5.2, 0.1, 10)
	camera.position.z = 5
	add(hub, add(branch))
	each_tick = func(delta: float) -> void:
		hub.basis = Basis(Vector3.BACK, fmod(FAST * time, TAU))
		TruespinInterpolation3D.set_turn(hub, Vector3.BACK, FAST * delta)


## The angle of the ball's centroid about the middle of the picture.
func seen_angle() -> float:
	var picture := get_viewport().get_texture().get_image()
	var used := picture.get_used_rect()
	var sum := Vector2.ZERO
	for y: int in range(used.position.y, used.end.y):
		for x: int in range(used.position.x, used.end.x):
			var place := Vector2(x + 0.5, y + 0.5) - picture.get_size() / 2.0
			sum += place * picture.get_pixel(x, y).a
	expect(used.has_area(), "a ball in the picture")
	return -sum.angle()


## The worst error in degrees, over two ticks.
func worst_error(rate: float) -> float:
	await frames(13)
	var worst := 0.0
	for i: int in 12:
		await RenderingServer.frame_post_draw
		worst = maxf(worst, absf(angle_difference(seen_angle(), rate * drawn_time())))
	return rad_to_deg(worst)


func test_270_degrees_a_tick_reach_the_screen_and_godot_gets_them_wrong() -> void:
	add(ball, hub)
	add(camera)
	var ours := await worst_error(FAST)
	branch.enabled = false
	var godots := await worst_error(FAST)
	print("270° a tick, from pixels: within %.3f°; left to Godot, %.0f°" % [ours, godots])
	expect_near(ours, 0, 0.1, "our error")
	expect(godots > 90, "Godot's error")


func test_a_camera_in_the_branch_turns_truly_too() -> void:
	add(ball)
	add(camera, hub)
	expect_near(await worst_error(-FAST), 0, 0.1, "the error")
