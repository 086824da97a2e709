extends "yard.gd"


func tuned() -> TruespinDefinition:
	var definition := preset("trailer-truck")
	definition.chassis_mass = 7654.321
	definition.chassis_centre_of_mass = Vector3(0.001234567, 0.9, 0.3)
	definition.gearbox_ratios = [5, 3.3, 1.7]
	definition.differential_axle = "locked"
	definition.assist_abs = false
	definition.trailer_tyre_mu = 0.61
	return definition


func test_a_saved_resource_and_a_car_file_hold_every_field() -> void:
	var definition := tuned()
	expect(definition.gearbox_ratios == PackedFloat32Array([5, 3.3, 1.7]), "the ratios")
	expect(ResourceSaver.save(definition, "res://truck.tres") == OK, "a saved resource")
	var loaded: TruespinDefinition = load("res://truck.tres")
	expect(loaded != definition and loaded.fields == definition.fields, "the same fields")
	expect(definition.duplicate().get("fields") == definition.fields, "the same in a copy")
	expect("engine_max_power" in FileAccess.get_file_as_string("res://truck.tres"), "unchanged ones")

	expect(definition.save_car_file("res://truck.ini") == OK, "a saved car file")
	var read := preset("trailer-truck")
	expect(read.load_car_file("res://truck.ini") == OK, "a loaded car file")
	for key: String in definition.fields:
		expect(read.get(key) == definition.get(key), "the same " + key)


func test_a_car_file_is_read_from_the_pack_of_an_exported_game() -> void:
	tuned().save_car_file("user://loose.ini")
	var packer := PCKPacker.new()
	packer.pck_start("user://game.pck")
	packer.add_file("res://cars/packed.ini", "user://loose.ini")
	packer.flush()
	ProjectSettings.load_resource_pack("user://game.pck")
	var read := preset("van")
	expect(read.load_car_file("res://cars/packed.ini") == OK, "a loaded car file")
	expect(read.chassis_mass == tuned().chassis_mass, "the same mass")


func test_the_inspector_shows_the_fields_in_use_and_resets_them_to_the_preset() -> void:
	var definition := tuned()
	var shown: Array[String] = []
	for property: Dictionary in definition.get_property_list():
		if property["usage"] & PROPERTY_USAGE_EDITOR:
			shown.append(property["name"])
	expect("trailer_axle0_track" in shown and "axle9_track" not in shown, "only axles in use")
	var mass := preset("trailer-truck").chassis_mass
	expect(definition.property_get_revert("chassis_mass") == mass, "a reset")


func test_bad_values_and_files_are_refused() -> void:
	var definition := tuned()
	var file := FileAccess.open("res://bad.ini", FileAccess.WRITE)
	file.store_string("[suspension]\nstifness = 1\n")
	file.close()
	var mistakes: Dictionary[String, Callable] = {
		"chassis.mass is -1": definition.set.bind("chassis_mass", -1),
		"chassis.inertia": definition.set.bind("chassis_inertia", Vector3(1, NAN, 1)),
		"type Vector3": definition.set.bind("chassis_inertia", "heavy"),
		"open, limited_slip or locked": definition.set.bind("differential_axle", "shut"),
		"limit of 16": definition.set.bind("gearbox_ratios", range(1, 30)),
		"mas is not a field": definition.set.bind("fields", {"mas": 1}),
		"tractor": definition.set.bind("preset", "tractor"),
		"none.tir": definition.set.bind("tyre_file", "res://none.tir"),
		"bad.ini:2": definition.load_car_file.bind("res://bad.ini"),
		"nowhere": definition.save_car_file.bind("res://nowhere/car.ini"),
	}
	for text: String in mistakes:
		await expect_error(text, mistakes[text])
	expect(definition.fields == tuned().fields, "no change")
