extends "manoeuvres.gd"


func test_the_reference_car_stops_and_turns_as_in_our_world() -> void:
	for rate: int in RATES:
		Engine.physics_ticks_per_second = rate
		for manoeuvre: String in CONTROLS:
			var expected := in_our_world(manoeuvre)
			var measured := await in_godot(manoeuvre)
			var figures := [engine_name(), rate, manoeuvre, measured, expected]
			print("%s, %d ticks, %s: %.2f m; in our world %.2f m" % figures)
			expect_near(measured, expected, 0.05 * expected, manoeuvre)


func test_it_parks_on_a_15_degree_slope_with_sleep_off() -> void:
	ground.rotation_degrees.x = 15
	for rate: int in RATES:
		Engine.physics_ticks_per_second = rate
		var cars: Array[TruespinVehicle3D] = []
		for i: int in 3:
			cars.append(add_car())
			cars[i].brake = 1
			expect(not cars[i].can_sleep, "no sleep")
			await start(cars[i], 0, Vector3(10 * i, 0, 0), i * PI / 2)
		await seconds(3)
		var before := cars.map(func(car: Node3D) -> Vector3: return car.position)
		await seconds(20)
		var worst := 0.0
		for i: int in 3:
			expect(cars[i].get_wheels_on_ground() == 4, "four wheels on the ground")
			worst = maxf(worst, cars[i].position.distance_to(before[i]) * 1000 / 20)
			cars[i].free()
		print("%s, %d ticks, parked: creeps %.4f mm/s" % [engine_name(), rate, worst])
		expect_near(worst, 0, 0.1, "the creep in mm/s")


## Of a coasting vehicle, with that of its wheels' spin.
func momentum(car: TruespinVehicle3D) -> float:
	var definition := car.definition
	var wheels := 2 * definition.chassis_axle_count * definition.wheel_inertia
	return car.get_speed() * (car.mass + wheels / definition.wheel_radius ** 2)


## Runs a crash at each tick rate, at two speeds, and at two phases of a tick. `crash` takes a speed
## and a distance, and returns the share of the momentum that was kept.
func crash_in_all_ways(title: String, crash: Callable) -> void:
	var worst := 0.0
	for rate: int in RATES:
		Engine.physics_ticks_per_second = rate
		for speed: float in [5, 15]:
			for distance: float in [9, 9.37]:
				worst = maxf(worst, absf(await crash.call(speed, distance) - 1))
				for body: Node in branch.get_children():
					body.free()
	print("%s, %s: momentum kept within %.1f%%" % [engine_name(), title, 100 * worst])
	expect_near(worst, 0, 0.02, "the change of momentum")


func test_it_trades_momentum_with_a_crate() -> void:
	await crash_in_all_ways("crate", func(speed: float, distance: float) -> float:
		# It floats at the height of the car's centre of mass, so that no friction takes a share.
		var crate := RigidBody3D.new()
		add_box(crate, Vector3(1, 0.8, 1))
		crate.mass = 400
		crate.gravity_scale = 0
		crate.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		crate.position = Vector3(0, 0.5, distance)
		add(crate, branch)
		var car := add_car()
		await start(car, speed)
		var before := momentum(car)
		await seconds(2)
		expect(crate.linear_velocity.z > 0.7 * speed and car.get_speed() < 0.8 * speed, "a trade")
		return (momentum(car) + crate.mass * crate.linear_velocity.z) / before)


func test_it_pushes_a_truck_and_is_pushed_by_it() -> void:
	for car_strikes: bool in [true, false]:
		await crash_in_all_ways("truck", func(speed: float, distance: float) -> float:
			var car := add_car()
			var truck := add_car("tow-truck")
			truck.definition.fields = {"tyre_rolling_resistance": 0, "aero_drag_area": 0}
			truck.manual = true # and so in neutral
			var striker := car if car_strikes else truck
			var struck := truck if car_strikes else car
			struck.position.z = distance
			await start(striker, speed)
			var before := momentum(car) + momentum(truck)
			await seconds(3)
			expect(struck.get_speed() > striker.get_speed() - 0.05, "a trade")
			return (momentum(car) + momentum(truck)) / before)


func test_at_10_ticks_it_does_not_pass_through_a_thin_wall() -> void:
	var wall := StaticBody3D.new()
	add_box(wall, Vector3(100, 6, 0.1))
	wall.position = Vector3(0, 3, 12)
	add(wall)
	for i: int in 10:
		add_car().place(Vector3(8 * i - 40, 0, 0.3 * i), 0, 30)
	await seconds(2)
	for car: TruespinVehicle3D in branch.get_children():
		expect(car.position.z < 10.1 and car.get_speed() < 0.1, "a stop at the wall")


func test_it_crosses_hills_of_triangles_alike_at_any_rate() -> void:
	var hills := HeightMapShape3D.new()
	hills.map_width = 20
	hills.map_depth = 200
	var heights := hills.map_data
	for i: int in heights.size():
		heights[i] = 1 - cos(floorf(i / 20.0) / 8)
	hills.map_data = heights
	var collider: CollisionShape3D = ground.get_child(0)
	collider.shape = hills
	collider.position = Vector3(0, 0, 90)
	var ends: Array[float] = []
	for rate: int in RATES:
		Engine.physics_ticks_per_second = rate
		var car := add_car()
		await start(car, 20)
		await seconds(6)
		ends.append(car.position.z)
		car.free()
	expect(ends[2] > 100, "rolling on")
	expect_near(ends[0], ends[2], 0.5, "the distance at 10 ticks")


func test_grip_follows_the_friction_of_the_ground() -> void:
	ground.physics_material_override = PhysicsMaterial.new()
	ground.physics_material_override.friction = 0.75
	var expected := SPEED * SPEED / (2 * 0.75 * 0.8 * 9.81)
	expect_near(await in_godot("stop"), expected, 0.03 * expected, "the distance")


func test_it_rides_a_moving_platform_and_a_belt() -> void:
	var platform := AnimatableBody3D.new()
	add_box(platform, Vector3(8, 1, 8))
	platform.position = Vector3(20, 1, 0)
	add(platform)
	each_tick = func(delta: float) -> void: platform.position.z += delta
	ground.constant_linear_velocity = Vector3(2, 0, 0)
	var cars: Array[TruespinVehicle3D] = [add_car(), add_car()]
	for i: int in 2:
		cars[i].brake = 1
		await start(cars[i], 0, Vector3(20 * i, 1.5 * i, 0))
	await seconds(3)
	expect_near(cars[0].linear_velocity.distance_to(Vector3(2, 0, 0)), 0, 0.02, "slip on the belt")
	expect_near(cars[1].linear_velocity.distance_to(Vector3(0, 0, 1)), 0, 0.02, "slip on the platform")


func test_every_preset_drives_and_turns_at_10_ticks() -> void:
	var cars: Array[TruespinVehicle3D] = []
	for property: Dictionary in TruespinDefinition.new().get_property_list():
		for title: String in property["hint_string"].split(",") if property["name"] == "preset" else []:
			cars.append(add_car(title))
			cars[-1].position.x = 30 * cars.size() - 190
			cars[-1].throttle = 0.5
			cars[-1].steer = 0.05
	expect(cars.size() >= 11, "all presets")
	await seconds(4)
	for car: TruespinVehicle3D in cars:
		var fine := car.get_speed() > 2 and car.basis.y.y > 0.9 and car.basis.z.x > 0
		expect(fine, car.definition.preset + " to drive to the left")


func test_a_trailer_follows_on_its_hitch_and_parks() -> void:
	for rate: int in RATES:
		Engine.physics_ticks_per_second = rate
		for title: String in ["van", "trailer-truck", "tow-truck"]:
			var car := add_car(title)
			var trailer := add_car("")
			car.trailer = trailer
			await start(car)
			var definition := car.definition
			var worst := 0.0
			for i: int in 18 * rate:
				car.throttle = 0.6 if i < 10 * rate and car.get_speed() < 10 else 0.0
				car.brake = 0.0 if i < 10 * rate else 0.6
				car.steer = 0.3 if i > 3 * rate else 0.0
				await ticks(1)
				var back := trailer.to_global(definition.hitch_trailer_point)
				worst = maxf(worst, car.to_global(definition.hitch_point).distance_to(back))
			var what := "%s at %d ticks" % [title, rate]
			var slack := 1.5 * definition.hitch_length if definition.hitch_kind == "chain" else 0.0
			expect_near(worst, 0, slack + 0.1, "the gap of the " + what)
			expect(trailer.position.length() > 15 and trailer.basis.y.y > 0.98, "a towed " + what)
			expect_near(trailer.linear_velocity.length(), 0, 0.02, "the speed of the parked " + what)
			car.free()
			trailer.free()
