## Figures beside Godot's own. A time is the processor time of all threads, and a ratio is the
## median of interleaved turns. $SCALE multiplies the numbers of cars and nodes.
extends "manoeuvres.gd"

const TURNS := 5

## N at each wheel. A VehicleBody3D's brake is an impulse in each tick, which its tyres do not limit.
const GRIP := 0.8 * 1200 * 9.81 / 4

var size := OS.get_environment("SCALE").to_float() if OS.has_environment("SCALE") else 1.0


func processor_milliseconds() -> float:
	OS.delay_usec(1) # Linux brings a thread's time up to date when the thread sleeps.
	var sum := 0.0
	for thread: String in DirAccess.get_directories_at("/proc/self/task"):
		var file := FileAccess.open("/proc/self/task/%s/schedstat" % thread, FileAccess.READ)
		sum += file.get_line().get_slice(" ", 0).to_float() / 1e6
	return sum


func median(values: Array) -> float:
	values.sort()
	return values[values.size() >> 1]


## Times a second of play in the scene that each side makes. The first side is Godot's own. `outcome`
## measures what a scene has done, which must be within `tolerance` of what the first has.
func race(work: String, sides: Dictionary[String, Callable], outcome: Callable, tolerance: float) -> void:
	var times: Dictionary[String, Array] = {}
	var peer: String = sides.keys()[0]
	var expected := NAN
	for turn: int in TURNS:
		for side: String in sides:
			var scene: Node3D = add(sides[side].call())
			await frames(30)
			var before := processor_milliseconds()
			await frames(60)
			times.get_or_add(side, []).append(processor_milliseconds() - before)
			expected = outcome.call(scene) if side == peer else expected
			expect_near(outcome.call(scene), expected, tolerance, "the outcome of " + side)
			each_tick = Callable()
			scene.free()
	var build := "editor" if OS.has_feature("editor") else "export"
	print("%s, in Godot %s, %s build:" % [work, Engine.get_version_info()["string"], build])
	for side: String in sides:
		var ratios := range(TURNS).map(func(i: int) -> float: return times[peer][i] / times[side][i])
		print("  %s: %.1f ms, ratio %.2f" % [side, median(times[side].duplicate()), median(ratios)])


## The `reference` car as a VehicleBody3D, which takes its springs and dampers for each kilogram.
func godots_car() -> VehicleBody3D:
	var car := VehicleBody3D.new()
	add_box(car, Vector3(1.7, 0.6, 4)).position.y = 0.07
	car.mass = 1200
	car.inertia = Vector3(2000, 2200, 500)
	car.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	car.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	car.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	car.can_sleep = false
	car.position.y = 0.5
	for i: int in 4:
		var wheel := VehicleWheel3D.new()
		wheel.position = Vector3(-0.8 if i % 2 else 0.8, -0.084, 1.3 if i < 2 else -1.3)
		wheel.use_as_steering = i < 2
		wheel.use_as_traction = i >= 2
		wheel.wheel_radius = 0.3
		wheel.wheel_rest_length = 0.2
		wheel.wheel_friction_slip = 0.8
		wheel.suspension_stiffness = 35000 / car.mass
		wheel.suspension_max_force = 1e5
		wheel.damping_compression = 3000 / car.mass
		wheel.damping_relaxation = 3000 / car.mass
		car.add_child(wheel)
	return car


func test_a_vehicle_body_in_the_same_manoeuvres() -> void:
	for rate: int in RATES:
		Engine.physics_ticks_per_second = rate
		var line := "%s, VehicleBody3D, %d ticks:" % [engine_name(), rate]
		for manoeuvre: String in CONTROLS:
			var car: VehicleBody3D = add(godots_car())
			car.linear_velocity.z = SPEED
			car.brake = CONTROLS[manoeuvre].x * GRIP / rate
			car.steering = CONTROLS[manoeuvre].y * deg_to_rad(35)
			await seconds(LENGTH)
			line += " %s %.1f m;" % [manoeuvre, figure(manoeuvre, car.position)]
			car.free()
		ground.rotation_degrees.x = 15
		var parked := godots_car()
		parked.transform = ground.transform * parked.transform
		add(parked)
		parked.brake = GRIP / rate
		await seconds(3)
		var before := parked.position
		await seconds(20)
		print(line, " creeps %.2f mm/s" % (parked.position.distance_to(before) * 1000 / 20))
		parked.free()
		ground.rotation_degrees.x = 0


## Cars that start at 10 m/s, and accelerate gently in a bend. Under 60 ticks they are interpolated.
func make_cars(ours: bool, rate: int) -> Node3D:
	Engine.physics_ticks_per_second = rate
	get_tree().physics_interpolation = false
	var scene := Node3D.new() if rate == 60 else TruespinInterpolation3D.new()
	var definition := preset("reference")
	var count := roundi(200 * size)
	var columns := ceili(sqrt(2 * count))
	for i: int in count:
		var car: RigidBody3D
		if ours:
			car = TruespinVehicle3D.new()
			add_wheels(car)
			car.set("definition", definition)
			car.set("throttle", 0.2)
			car.set("steer", 0.1)
		else:
			car = godots_car()
			# A VehicleBody3D passes its controls only to wheels that are in the tree.
			car.ready.connect(func() -> void:
				car.set("engine_force", 900)
				car.set("steering", 0.1 * deg_to_rad(35)))
		@warning_ignore("integer_division")
		car.position += 10 * Vector3(i % columns - columns / 2, 0, i / columns - columns / 4)
		car.linear_velocity.z = 10
		add(car, scene)
	return scene


## m/s: every car has turned and is moving at least so fast to the left.
func least_side_speed(scene: Node3D) -> float:
	return scene.get_children().map(func(car: RigidBody3D) -> float: return car.linear_velocity.x).min()


func test_cars() -> void:
	ground.get_child(0).get("shape").set("size", Vector3(400 * sqrt(size), 2, 400 * sqrt(size)))
	await race("%d cars in %s" % [200 * size, engine_name()], {
		"VehicleBody3D at 60 ticks": make_cars.bind(false, 60),
		"ours at 60 ticks": make_cars.bind(true, 60),
		"ours at 10 ticks": make_cars.bind(true, 10),
	}, least_side_speed, 0.5)


## With `rates`, the script also says how far each node turned.
func make_nodes(godots: bool, ours: bool, rates: bool, rate: int) -> Node3D:
	Engine.physics_ticks_per_second = rate
	get_tree().physics_interpolation = true
	var scene := TruespinInterpolation3D.new() if ours else Node3D.new()
	scene.physics_interpolation_mode = (
		PHYSICS_INTERPOLATION_MODE_ON if godots else PHYSICS_INTERPOLATION_MODE_OFF
	)
	var nodes: Array[Node3D] = []
	var mesh := BoxMesh.new()
	for i: int in roundi(10000 * size):
		nodes.append(add(MeshInstance3D.new(), scene))
		nodes[i].set("mesh", mesh)
	each_tick = func(delta: float) -> void:
		var pose := Transform3D(Basis(Vector3.UP, time), Vector3(0, time, 0))
		for node: Node3D in nodes:
			pose.origin.x += 2
			node.transform = pose
			if rates:
				TruespinInterpolation3D.set_turn(node, Vector3.UP, delta)
	return scene


## How far any node is drawn from the height that it has at the time that this frame shows.
func worst_drawn_error(scene: Node3D) -> float:
	return scene.get_children().map(func(node: Node3D) -> float:
		return absf(TruespinInterpolation3D.get_drawn_transform(node).origin.y - drawn_time())).max()


func test_nodes() -> void:
	for rate: int in RATES:
		await race("%d nodes at %d ticks" % [10000 * size, rate], {
			"Godot's interpolation": make_nodes.bind(true, false, false, rate),
			"ours": make_nodes.bind(false, true, false, rate),
			"ours with set_turn()": make_nodes.bind(false, true, true, rate),
			"the same with Godot's on too": make_nodes.bind(true, true, true, rate),
		}, worst_drawn_error, 1e-3)
