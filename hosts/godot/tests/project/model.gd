extends "yard.gd"

const OFFSET := Vector3(0.5, -1, 2)


## A body and four wheels of 0.35 m, as meshes that are off the vehicle's origin.
func make_model() -> Node3D:
	var model := Node3D.new()
	model.position = OFFSET
	var box := BoxMesh.new()
	box.size = Vector3(1.4, 0.9, 4.2)
	var tyre := CylinderMesh.new()
	tyre.top_radius = 0.35
	tyre.bottom_radius = 0.35
	tyre.height = 0.2
	tyre.material = StandardMaterial3D.new()
	for i: int in 5:
		var part: MeshInstance3D = add(MeshInstance3D.new(), model)
		part.mesh = box
		part.position.y = 0.75
		if i < 4:
			part.mesh = tyre
			part.position = Vector3(-0.85 if i % 2 else 0.85, 0.35, 1.35 if i < 2 else -1.35)
			part.rotation.z = PI / 2
	return model


func merged(model: Node3D) -> Node3D:
	var tool := SurfaceTool.new()
	for part: MeshInstance3D in model.get_children():
		tool.append_from(part.mesh, 0, model.transform * part.transform)
	model.free()
	var whole := MeshInstance3D.new()
	whole.mesh = tool.commit()
	return whole


func triangles_drawn(car: Node) -> int:
	var corners := 0
	for part: MeshInstance3D in car.find_children("", "MeshInstance3D", true, false):
		corners += part.mesh.get_faces().size() if part.layers else 0
	return roundi(corners / 3.0)


func expect_to_drive(model: Node3D, title: String) -> TruespinVehicle3D:
	var car := add_car(title)
	add(model, car)
	var triangles := triangles_drawn(car)
	await start(car)
	expect(car.get_wheel_count() == 4, "four wheels")
	expect_near(triangles_drawn(car), triangles, 0.02 * triangles, "the triangles")
	car.throttle = 1
	await seconds(3)
	expect(car.get_speed() > 4 and car.get_wheels_on_ground() == 4, "driving")
	return car


func test_wheels_are_found_in_separate_meshes_and_in_a_single_one() -> void:
	for title: String in ["", "sports"]:
		for model: Node3D in [make_model(), merged(make_model())]:
			var car := await expect_to_drive(model, title)
			var wheel := car.get_wheel(3)
			expect_near(wheel.radius, 0.35, 0.005, "the radius")
			var centre := Vector3(-0.85, 0.35, -1.35) + OFFSET
			expect_near(wheel.position.distance_to(centre), 0, 0.06, "the gap")
			var tyre: MeshInstance3D = wheel.get_child(0)
			expect_near(tyre.get_aabb().get_center().length(), 0, 0.001, "the tyre's offset")
			expect_near(car.position.y, -OFFSET.y, 0.05, "the height")
			expect(car.definition.chassis_mass > 800, "a definition to tune")
			car.free()


func test_a_model_that_stands_sideways_is_turned() -> void:
	var model := make_model()
	model.rotation.y = PI / 2
	var car := await expect_to_drive(model, "")
	expect_near(car.get_wheel(0).position.z - car.get_wheel(2).position.z, 2.7, 0.01, "the wheelbase")
	expect_near(absf(model.basis.z.z), 1, 1e-4, "the model's heading")


func test_a_scaled_vehicle_or_parent_keeps_the_size_that_the_editor_shows() -> void:
	for scale_parent: bool in [false, true]:
		var car := add_car("")
		add(make_model(), car)
		var scaled: Node3D = car.get_parent() if scale_parent else car
		scaled.scale = Vector3.ONE * 0.8
		var derived := car.make_definition_from_model()
		expect_near(derived.wheel_radius, 0.28, 0.005, "the derived radius")
		car.position.y = 1
		await seconds(2)
		var front := car.get_wheel(0)
		expect_near(front.global_position.z - car.get_wheel(2).global_position.z, 2.16, 0.01, "the wheelbase")
		expect_near(front.global_position.y, 0.28, 0.01, "the hub's height")
		var tyre: MeshInstance3D = front.get_child(0)
		var drawn := TruespinInterpolation3D.get_drawn_transform(tyre).basis.y.length()
		expect_near(tyre.get_aabb().size.y * drawn, 0.56, 0.01, "the drawn tyre")
		car.free()


func test_a_model_with_four_wheels_is_towed() -> void:
	var car := add_car("")
	car.trailer = add_car("")
	for body: Node3D in [car, car.trailer]:
		add(make_model(), body)
	await start(car)
	car.throttle = 1
	await seconds(3)
	expect(car.trailer.get_speed() > 4 and car.trailer.get_wheels_on_ground() == 4, "towing")
	expect_near(car.position.z - car.trailer.position.z, 5, 0.8, "a gap between the bodies")


func imported(path: String) -> Node3D:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_file(path, state)
	return document.generate_scene(state)


func test_an_exported_model_drives() -> void:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	var model := make_model()
	model.position = Vector3.ZERO
	document.append_from_scene(model, state)
	document.write_to_filesystem(state, "res://car.glb")
	model.free()
	await expect_to_drive(imported("res://car.glb"), "")


func test_real_models_drive() -> void:
	var folder := OS.get_environment("TRUESPIN_DATA").path_join("cars")
	if not DirAccess.dir_exists_absolute(folder):
		print("SKIPPED: real models, as $TRUESPIN_DATA has none")
		return
	for file: String in ["CesiumMilkTruck.glb", "vehicle-truck-green.glb"]:
		var car := await expect_to_drive(imported(folder.path_join(file)), "")
		car.free()
