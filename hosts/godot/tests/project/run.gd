## Runs each function test_… of the scripts that follow "--", in a node of its own. A test fails if
## it logs an error that it does not take. $ONLY keeps the tests with that text in their names.
extends SceneTree

const Test := preload("test.gd")


func _initialize() -> void:
	var errors := Test.Errors.new()
	OS.add_logger(errors)
	await process_frame
	var passed := 0
	var failed := 0
	for path: String in OS.get_cmdline_user_args():
		var script: GDScript = load(path)
		for method: Dictionary in script.get_script_method_list():
			var title: String = method["name"]
			if not title.match("test_*%s*" % OS.get_environment("ONLY")):
				continue
			var test: Test = script.new()
			test.errors = errors
			root.add_child(test)
			await test.call(title)
			await process_frame
			test.free()
			Engine.physics_ticks_per_second = 10
			if errors.take().is_empty():
				passed += 1
			else:
				failed += 1
				printerr("FAILED: ", title)
	print("%d passed, %d failed" % [passed, failed])
	OS.remove_logger(errors)
	quit(0 if passed > 0 and failed == 0 and errors.take().is_empty() else 1)
