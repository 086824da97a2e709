## What each test script extends.
extends Node3D


## Collects the errors that are logged, those of scripts and of the engine too.
class Errors extends Logger:
	var messages := PackedStringArray()

	func _log_error(
		_function: String, _file: String, _line: int, code: String, rationale: String,
		_notify: bool, type: int, _backtraces: Array[ScriptBacktrace]
	) -> void:
		if type != ERROR_TYPE_WARNING:
			messages.append(code + rationale)

	func take() -> String:
		var all := "\n".join(messages)
		messages.clear()
		return all


var errors: Errors

## Called in each tick, with its length.
var each_tick: Callable

## The game time of the latest tick, in seconds.
var time := 0.0


func _physics_process(delta: float) -> void:
	time += delta
	if each_tick:
		each_tick.call(delta)


## The game time that this frame shows.
func drawn_time() -> float:
	var left := 1.0 - Engine.get_physics_interpolation_fraction()
	return time - left * get_physics_process_delta_time()


func frames(count: int) -> void:
	for i: int in count:
		await get_tree().process_frame


func ticks(count: int) -> void:
	for i: int in count:
		await get_tree().physics_frame


func seconds(length: float) -> void:
	await ticks(roundi(length * Engine.physics_ticks_per_second))


func add(child: Node3D, parent: Node = self) -> Node3D:
	parent.add_child(child)
	return child


func expect(holds: bool, what: String) -> void:
	if not holds:
		push_error("expected: " + what)


func expect_near(value: float, expected: float, tolerance: float, what: String) -> void:
	var near := absf(value - expected) <= tolerance
	expect(near, "%s to be %s ± %s, not %s" % [what, expected, tolerance, value])


## Runs `action`, which must log an error with that text.
func expect_error(text: String, action: Callable) -> void:
	var earlier := errors.messages.duplicate()
	errors.messages.clear()
	await action.call()
	var logged := errors.take()
	errors.messages = earlier
	expect(text in logged, 'an error with "%s", not "%s"' % [text, logged])
	print("(That error was expected.)")
