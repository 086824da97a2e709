extends "test.gd"


func hold(action: String, length: float) -> void:
	Input.action_press(action)
	await seconds(length)
	Input.action_release(action)


func press(keycode: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = keycode
	event.pressed = true
	get_viewport().push_input(event)


func test_the_manuals_scene_drives_an_imported_model() -> void:
	var ground: CSGBox3D = add(CSGBox3D.new())
	ground.size = Vector3(500, 1, 500)
	ground.position.y = -1
	ground.use_collision = true
	var car: TruespinVehicle3D = load("res://manual_1.gd").new()
	add(load("res://car.glb").instantiate(), car)
	add(Camera3D.new(), car)
	add(car, add(TruespinInterpolation3D.new()))
	await hold("ui_up", 4)
	expect(car.position.z > 15 and car.get_wheel(3).get_rpm() > 200, "driving ahead")
	await hold("ui_left", 1)
	expect(car.basis.z.x > 0.2 and car.basis.y.y > 0.95, "a turn to the left")


func test_the_demos_van_takes_its_trailer_through_the_crates_and_over_the_ramp() -> void:
	var demo := add(load("res://demo.tscn").instantiate())
	var car: TruespinVehicle3D = demo.get_node("Branch/Car")
	var trailer := car.trailer
	var landings: Array[float] = []
	car.landed.connect(func(_wheel: int, _speed: float) -> void: landings.append(car.position.z))
	await hold("ui_up", 10)
	expect(demo.get_node("Branch/Crate2").position.z > 25, "a scattered crate")
	expect(landings and landings[-1] > 76, "a jump from the ramp")
	expect(trailer.position.distance_to(car.position) < 5.2 and trailer.basis.y.y > 0.9, "the trailer")
	for key: Key in [KEY_TAB, KEY_T, KEY_R]:
		press(key)
	await ticks(2)
	expect(not TruespinInterpolation3D.is_interpolating(car), "Godot's interpolation")
	expect(Engine.physics_ticks_per_second == 20 and car.position.length() < 0.1, "a restart")
