extends "yard.gd"


func test_wheels_are_numbered_and_rest_where_they_were_put() -> void:
	var car := add_car("rally")
	var offset := Vector3(0.3, -0.6, 0.4)
	add_wheels(car, Vector3(0.9, 0.4, 1.6), offset)
	for wheel: TruespinWheel3D in car.get_children():
		wheel.radius = 0.4
	car.position.y = 1
	await seconds(4)
	expect_near(car.position.y, 0.6, 0.01, "the height")
	for i: int in 4:
		var expected := Vector3(-0.9 if i % 2 else 0.9, 0.4, 1.6 if i < 2 else -1.6) + offset
		var wheel := car.get_wheel(i)
		expect_near(wheel.position.distance_to(expected), 0, 0.01, "the gap of wheel %d" % i)
		expect(wheel.is_in_contact() and wheel.get_contact_body() == ground, "the ground")
		expect(wheel.get_contact_normal().is_equal_approx(Vector3.UP), "its normal")
		expect_near(wheel.get_load(), car.mass * 9.81 / 4, 200, "the load")


func test_a_wheel_is_drawn_rolling_at_380_degrees_a_tick_and_its_hub_is_not() -> void:
	var car := add_car()
	add_wheels(car)
	var wheel := car.get_wheel(1)
	wheel.rotation.y = PI # as for a mesh that is used on both sides
	wheel.hub = add(Node3D.new(), car)
	wheel.hub.position = wheel.position + Vector3.UP * 0.1
	await start(car, 20)
	await frames(15)
	for i: int in 12:
		var before := TruespinInterpolation3D.get_drawn_transform(wheel)
		await frames(1)
		var after := TruespinInterpolation3D.get_drawn_transform(wheel)
		var turned := before.basis.y.signed_angle_to(after.basis.y, Vector3.RIGHT)
		expect_near(turned * 0.3, after.origin.z - before.origin.z, 0.003, "the way rolled")
		var hub := TruespinInterpolation3D.get_drawn_transform(wheel.hub)
		expect(hub.basis.y.y > 0.999 and absf(hub.origin.y - 0.4) < 0.01, "an upright hub")
	expect_near(wheel.get_rpm(), 20 / 0.3 * 60 / TAU, 5, "the wheel's speed")


func test_signals_tell_of_shifts_skids_and_landings() -> void:
	var car := add_car("rally")
	var heard: Array[String] = []
	car.landed.connect(func(_wheel: int, speed: float) -> void:
		heard.append("landed")
		expect_near(speed, sqrt(2 * 9.81 * 0.9), 0.5, "the landing speed"))
	car.gear_changed.connect(func(gear: int) -> void: heard.append("gear %d" % gear))
	car.skid_started.connect(func(wheel: int, _speed: float) -> void: heard.append("skid %d" % wheel))
	car.skid_ended.connect(func(wheel: int) -> void: heard.append("grip %d" % wheel))
	car.position.y = 1
	await seconds(2)
	car.throttle = 1
	await seconds(3)
	car.throttle = 0
	car.handbrake = 1
	await seconds(8)
	for event: String in ["landed", "gear 2", "skid 3", "grip 3"]:
		expect(event in heard, "%s among %s" % [event, heard])


func test_a_handler_may_free_vehicles() -> void:
	var cars: Array[TruespinVehicle3D] = [add_car(), add_car()]
	for i: int in 2:
		cars[i].position = Vector3(5 * i, 1, 0)
	cars[0].landed.connect(func(_wheel: int, _speed: float) -> void:
		cars[1].free()
		cars[0].queue_free())
	await seconds(1)
	expect(branch.get_child_count() == 0, "no vehicles")


func test_the_pedals_brake_and_then_reverse() -> void:
	var car := add_car("van")
	await start(car, 5)
	each_tick = func(_delta: float) -> void: car.set_pedals(0, 1)
	await seconds(3)
	expect(car.get_speed() < -2 and car.get_current_gear() == -1, "reversing")


func test_respawns_and_teleports_take_the_trailer_and_leave_no_streak() -> void:
	var car := add_car("van")
	car.trailer = add_car("")
	await start(car, 5)
	for way: int in 3:
		await (frames if way == 0 else ticks).call(2)
		var x := 50.0 * (way + 1)
		if way < 2:
			car.place(Vector3(x, 0, 0), 0, 5)
		else:
			car.position.x = x
			car.reset_physics_interpolation()
		for i: int in 20:
			await frames(1)
			for body: Node3D in [car, car.trailer]:
				var drawn := TruespinInterpolation3D.get_drawn_transform(body).origin.x
				expect(absf(drawn - x) < 0.1 or (absf(drawn - x + 50) < 0.1 and i < 8), "no streak")


func test_a_trailer_can_be_dropped_and_taken_by_another_vehicle() -> void:
	var second := add_car("van")
	second.position.x = 30
	var first := add_car("van")
	var trailer := add_car("")
	first.trailer = trailer
	await start(first)
	var mass := trailer.mass
	await frames(2)
	first.trailer = null
	first.throttle = 1
	await seconds(3)
	expect(first.position.z > 10 and trailer.position.z < 0 and trailer.mass == mass, "a trailer left")
	first.trailer = trailer
	await seconds(1)
	second.trailer = trailer
	await seconds(1)
	expect(first.trailer == null and absf(trailer.position.x - 30) < 0.5, "a trailer taken")
	await expect_error("tow itself", func() -> void: trailer.trailer = second)
	await expect_error("trailer_ fields", func() -> void:
		first.trailer = add_car("")
		add_wheels(first.trailer)
		await ticks(2))
	second.free()
	await ticks(2)


func test_pausing_freezing_and_leaving_the_tree_lose_nothing() -> void:
	var car := add_car()
	await start(car, 10)
	await seconds(1)
	get_tree().paused = true
	await frames(20)
	get_tree().paused = false
	for factor: float in [0.0, 0.2, 1.0]:
		Engine.time_scale = factor
		await frames(20)
	expect_near(car.get_speed(), 10, 0.05, "the speed after a pause")
	car.reparent(self)
	await seconds(1)
	expect_near(car.get_speed(), 10, 0.05, "the speed under another parent")
	for stop: Array in [["freeze", true, false], ["process_mode", PROCESS_MODE_DISABLED, 0]]:
		car.set(stop[0], stop[1])
		await ticks(2)
		var where := car.position
		await seconds(1)
		expect(car.position == where, "no motion")
		car.set(stop[0], stop[2])
		await seconds(1)
		expect(car.get_wheels_on_ground() == 4 and absf(car.position.y) < 0.02, "standing")


func test_a_vehicle_goes_on_level_after_time_stood_still() -> void:
	var car := add_car()
	await start(car, 10)
	Engine.time_scale = 0
	await frames(60)
	Engine.time_scale = 1
	for i: int in 5:
		await ticks(1)
		expect_near(car.position.y, 0, 0.01, "the height")


func test_each_world_has_its_own_vehicles() -> void:
	var viewport := SubViewport.new()
	viewport.own_world_3d = true
	add_child(viewport)
	var here := add_car()
	var there := add_car()
	there.reparent(viewport)
	await seconds(1)
	expect(absf(here.position.y) < 0.01 and there.position.y < -3, "ground for only one of them")


func test_a_definition_is_changed_in_mid_drive() -> void:
	var car := add_car()
	await start(car, 10)
	await frames(8)
	car.definition.chassis_mass = 1500
	car.definition.tyre_mu = 0.4
	await seconds(2)
	expect(car.mass == 1500, "the new mass")
	expect_near(car.get_speed(), 10, 0.05, "the speed")
	car.brake = 1
	await seconds(1)
	expect_near(car.get_speed(), 10 - 0.4 * 9.81, 0.2, "the speed after braking")
	car.brake = 0
	car.definition.preset = "tank"
	await seconds(2)
	expect(car.get_wheels_on_ground() == 10, "ten wheels")


func test_mistakes_are_named_and_change_nothing() -> void:
	var car := add_car()
	add_wheels(car)
	await start(car, 5)
	var mistakes: Dictionary[String, Callable] = {
		"4 wheels are placed": func() -> void: car.definition.preset = "motorcycle",
		"chassis_mass": func() -> void: car.mass = 3,
		"no ground": func() -> void: car.place(Vector3(1e3, 0, 0), 0, 0),
		"steer cannot be set to nan": func() -> void: car.steer = NAN,
		"a pedal cannot": func() -> void: car.set_pedals(INF, 0),
		"no wheel 4": func() -> void: car.get_wheel(4),
	}
	for text: String in mistakes:
		await expect_error(text, func() -> void:
			mistakes[text].call()
			await ticks(2))
	expect(car.mass == 1200 and absf(car.get_speed() - 5) < 0.05, "the same car")


func test_wheels_do_not_stand_on_their_own_vehicle_and_outlive_another() -> void:
	var cars: Array[TruespinVehicle3D] = [add_car(), add_car()]
	cars[1].position.x = 5
	add_wheels(cars[1])
	add_box(cars[1], Vector3(2, 0.05, 4)).position.y = 0.2 # a floor under the wheels' centres
	await seconds(1)
	cars[0].free() # Its hidden child has cast the rays of both.
	await seconds(1)
	expect_near(cars[1].position.y, 0, 0.01, "the height")
	for i: int in 4:
		expect(cars[1].get_wheel(i).get_contact_body() == ground, "the ground")
