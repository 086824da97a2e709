## Compiles every script of the project, the add-on's too, with each of Godot's usual warnings as an
## error, and with a type required on every declaration.
extends "test.gd"

const WARNINGS := "debug/gdscript/warnings/"


func compile(source: String, path: String) -> Error:
	var script := GDScript.new()
	script.source_code = source
	script.resource_path = path + ".checked.gd"
	return script.reload()


func compile_under(folder: String) -> void:
	for file: String in DirAccess.get_files_at(folder):
		var path := folder.path_join(file)
		if file.get_extension() == "gd":
			expect(compile(FileAccess.get_file_as_string(path), path) == OK, path + " to compile")
	for inner: String in DirAccess.get_directories_at(folder):
		compile_under(folder.path_join(inner))


func test_scripts_are_typed_and_have_no_warnings() -> void:
	for setting: Dictionary in ProjectSettings.get_property_list():
		var key: String = setting["name"]
		if key.begins_with(WARNINGS) and is_same(ProjectSettings.get_setting(key), 1):
			ProjectSettings.set_setting(key, 2)
	ProjectSettings.set_setting(WARNINGS + "untyped_declaration", 2)
	ProjectSettings.set_setting(WARNINGS + "directory_rules", {})
	await frames(2)
	await expect_error("no static type", compile.bind("var untyped = 1", "res://addons/a"))
	await expect_error("never used", compile.bind("func f() -> void: var a := 1", "res://b"))
	compile_under("res://")
