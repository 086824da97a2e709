## Runs a scene with no window, and checks what is drawn for interpolation faults.
extends SceneTree

const USAGE := """\
Usage: godot --headless --fixed-fps 60 --script addons/truespin/check.gd -- [SCENE] [OPTION...]

Runs SCENE, or the main scene. Exits 1 if it is drawn with a fault, and 2 if it cannot be judged.

  --seconds S           for how long; 10 by default
  --tps N               ticks a second, in place of the project's
  --out FOLDER          for the traces and the reports; truespin_traces by default
  --from SECONDS        judge only the frames from then on
  --rolls NODE=RADIUS   that node is a wheel that rolls; repeatable
  --strict              exit 1 also if a question is not settled
  --distance-tolerance M, --angle-tolerance-deg A, --scale-tolerance F, --time-tolerance S, --jump M
"""
## The options that take a number, with their keys in TruespinTraces.check_with().
const NUMBERS: Dictionary[String, String] = {
	"--seconds": "seconds", "--tps": "tps", "--from": "from", "--distance-tolerance": "distance",
	"--angle-tolerance-deg": "angle", "--scale-tolerance": "scale", "--time-tolerance": "time",
	"--jump": "jump",
}
const LISTED_NODES := 6
const IMPORT_FIRST := "in a fresh checkout, first run godot --headless --import --frame-delay 1000"

var _settings: Dictionary[String, float] = {"seconds": 10}
var _rolls: Dictionary[String, float] = {}
var _scene: String = ProjectSettings.get_setting("application/run/main_scene", "")
var _folder := ""
var _strict := false
var _script_errors := ScriptErrors.new()
## Its script is not preloaded, because it cannot be compiled if the extension is missing.
var _logger: Node


## A scene whose script has failed may stand still, and so pass.
class ScriptErrors extends Logger:
	var any := false

	func _log_error(
		_function: String, _file: String, _line: int, _code: String, _rationale: String,
		_notify: bool, type: int, _backtraces: Array[ScriptBacktrace]
	) -> void:
		any = any or type == ERROR_TYPE_SCRIPT


func _initialize() -> void:
	if "--help" in OS.get_cmdline_user_args():
		print(USAGE)
		quit()
		return
	OS.add_logger(_script_errors)
	var problem := _read_arguments(Array(OS.get_cmdline_user_args()))
	problem = problem if problem else _start()
	if problem:
		if _logger:
			_logger.free()
		_refuse(problem)


func _finalize() -> void:
	OS.remove_logger(_script_errors)


func _refuse(problem: String) -> void:
	printerr("check.gd: ", problem)
	quit(2)


## Returns what is wrong with them, if anything.
func _read_arguments(arguments: Array) -> String:
	while arguments:
		var option: String = arguments.pop_front()
		if option == "--strict":
			_strict = true
		elif not option.begins_with("-"):
			_scene = option
		elif option not in NUMBERS and option not in ["--rolls", "--out"]:
			return "%s is not an option; see --help" % option
		elif arguments.is_empty():
			return "%s needs a value" % option
		else:
			var value: String = arguments.pop_front()
			var number := value.get_slice("=", value.count("="))
			if option == "--out":
				_folder = value
			elif option == "--rolls" and "=" in value and number.is_valid_float():
				_rolls[value.left(value.rfind("=")).trim_prefix("/root/")] = number.to_float()
			elif option != "--rolls" and value.is_valid_float():
				_settings[NUMBERS[option]] = value.to_float()
			else:
				return '%s cannot be "%s"; see --help' % [option, value]
	if "angle" in _settings:
		_settings["angle"] = deg_to_rad(_settings["angle"])
	if _settings.get("tps", 1) < 1 or _settings["seconds"] <= 0:
		return "--tps must be at least 1, and --seconds above 0"
	return "" if _scene else "name a scene, as the project has no main one"


## Returns why the check cannot start, if it cannot.
func _start() -> String:
	if not ClassDB.class_exists("TruespinTraces"):
		return "the add-on is not loaded; " + IMPORT_FIRST
	if "tps" in _settings:
		Engine.physics_ticks_per_second = roundi(_settings["tps"])
	var addon := (get_script() as Script).resource_path.get_base_dir()
	var script: GDScript = load(addon.path_join("logger.gd"))
	_logger = script.new()
	root.add_child(_logger)
	_logger.set("seconds", _settings["seconds"])
	_logger.set("title", ResourceUID.ensure_path(_scene))
	if _folder:
		_logger.set("folder", _folder)
	_logger.connect("finished", _report)
	if not _logger.call("open_for_check", _settings, _rolls):
		return "the check cannot start"
	if not ResourceLoader.exists(_scene):
		return "there is no scene %s" % _scene
	if change_scene_to_file(_scene) != OK:
		return "%s cannot be loaded; %s" % [_scene, IMPORT_FIRST]
	return ""


## Called when the time is up, or the scene quits by itself.
func _report() -> void:
	if not _logger.get("ok"):
		_refuse("the run cannot be judged")
		return
	var folder: String = _logger.get("folder")
	print(FileAccess.get_file_as_string(folder.path_join("check.txt")))
	var unjudged: Dictionary[String, Dictionary] = _logger.get("unjudged")
	for reason: String in unjudged:
		var names := unjudged[reason].keys()
		var listed := ", ".join(PackedStringArray(names.slice(0, LISTED_NODES)))
		var more := names.size() - LISTED_NODES
		print(reason, ": ", listed, " and %d more" % more if more > 0 else "")
	var json := FileAccess.get_file_as_string(folder.path_join("check.json"))
	var verdict: Dictionary = JSON.parse_string(json)
	var notes: Array = verdict["notes"]
	if notes.any(func(note: Dictionary) -> bool: return note["kind"] == "whole-turns"):
		print("In Godot, a script gives a node's turns with TruespinInterpolation3D.set_turn().")
	if _script_errors.any:
		_refuse("a script failed, so the scene did not run as it should")
	elif verdict["faults"] or (_strict and verdict["notes"]):
		quit(1)
	else:
		quit()
