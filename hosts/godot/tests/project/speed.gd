## Figures beside Godot's own. Times are processor time, of all threads, and the least of three turns.
extends "manoeuvres.gd"

const TURNS := 3
const CARS := 200
const NODES := 10000

## N at each wheel. A VehicleBody3D's brake is an impulse in each tick, which its tyres do not limit.
const GRIP := 0.8 * 1200 * 9.81 / 4


func processor_milliseconds() -> float:
	var sum := 0.0
	for thread: String in DirAccess.get_directories_at("/proc/self/task"):
		var file := FileAccess.open("/proc/self/task/%s/schedstat" % thread, FileAccess.READ)
		sum += file.get_line().get_slice(" ", 0).to_float() / 1e6
	return sum


## Milliseconds for a second of play in each scene. The scenes are made in turn by these functions.
func race(makers: Array[Callable]) -> Array[float]:
	var least: Array[float] = []
	least.resize(makers.size())
	least.fill(INF)
	for turn: int in TURNS:
		for i: int in makers.size():
			var scene: Node3D = add(makers[i].call())
			await frames(60)
			var before := processor_milliseconds()
			await frames(60)
			least[i] = minf(least[i], processor_milliseconds() - before)
			each_tick = Callable()
			scene.free()
	return least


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


func test_godots_own_cars_in_the_same_manoeuvres() -> void:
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


func make_cars(ours: bool, rate: int) -> Node3D:
	Engine.physics_ticks_per_second = rate
	var scene := Node3D.new()
	var definition := preset("reference")
	for i: int in CARS:
		var car: RigidBody3D
		if ours:
			car = TruespinVehicle3D.new()
			add_wheels(car)
			car.set("definition", definition)
			car.set("throttle", 0.2)
			car.set("steer", 0.1)
		else:
			car = godots_car()
			car.set("engine_force", 1500)
			car.set("steering", 0.1 * deg_to_rad(35))
		car.position += Vector3(i % 20 * 10 - 100, 0, floorf(i / 20.0) * 10 - 50)
		add(car, scene)
	return scene


func test_200_cars() -> void:
	var times := await race([
		make_cars.bind(false, 60), make_cars.bind(true, 60), make_cars.bind(true, 10)
	])
	var line := "200 cars, ms a second: VehicleBody3D at 60 ticks %.0f; ours %.0f; ours at 10 %.0f"
	print(line % times, ", in ", engine_name())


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
	for i: int in NODES:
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


func test_10000_nodes() -> void:
	for rate: int in RATES:
		var times := await race([
			make_nodes.bind(true, false, false, rate), make_nodes.bind(false, true, false, rate),
			make_nodes.bind(false, true, true, rate), make_nodes.bind(true, true, true, rate)
		])
		var line := "10,000 nodes, ms a second: Godot's %.0f; ours %.0f; with rates %.0f; both %.0f"
		print(line % times, ", at %d ticks" % rate)
