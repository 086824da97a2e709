## Logs what each [Node3D] does in ticks, and where it is really drawn, for truespin's checker.
##
## As an autoload, it writes [code]ticks.csv[/code] and [code]frames.csv[/code] to [member folder]
## whenever the game is run from the editor. It does nothing in an exported game.
extends Node

signal finished

enum Event { NONE, TELEPORT, OFF, HIDDEN, REMOVE }

## Nodes in this group, and those under them, are left out.
const UNCHECKED := &"truespin_unchecked"
## A new node is logged for this many ticks. After that, only if it has ever moved.
const FIRST_TICKS := 3
const IN_FIRST_FRAME := 1
const IN_LATER_FRAME := 2
## What is drawn from something other than a node's transform.
const HIDDEN_MOTION: Array[String] = [
	"MultiMeshInstance3D", "GPUParticles3D", "CPUParticles3D", "Skeleton3D", "SoftBody3D"
]
const IN_FRAMES := "Moved in frames, so judged only for judder"
const MODE_OFF := "Moved in ticks with interpolation switched off, so not judged"
const INSIDE := "Judged as a whole, but not its instances, particles, bones or vertices"

## Whether a logger is running already, in which case an autoload stays idle.
static var taken := false

var folder := "res://truespin_traces"
## For how long to log, in seconds at a [member Engine.time_scale] of 1.
var seconds := 60.0
## The names of the nodes that cannot be judged in full, by the reason.
var unjudged: Dictionary[String, Dictionary] = {}
## Whether all could be logged. The cause of a failure is in Godot's log.
var ok := true
var traces: TruespinTraces
## What a verdict calls the run.
var title := ""

var _watched: Dictionary[int, Watched] = {}
var _entered: Array[int] = []
var _name_counts: Dictionary[String, int] = {}
## Counts the ticks that had a frame, so that a hitch does not use up a node's first ticks.
var _tick := 0
## Time runs as the ticks do, whatever Engine.time_scale is, and whatever is lost in a hitch.
var _time := 0.0
var _frames_in_tick := 0
var _time_scale := 1.0
var _last_time_scale := 1.0


## What is known of a node, with its row for the latest tick. That row is written when the next tick
## ends, since only then is it known what happened to the node in the frames between.
class Watched:
	var node: Node3D
	var label: String
	var parent: Watched
	var logged_until := 0.0
	var local: Transform3D
	var drawn: Transform3D
	var rates := {}
	var changed := true
	var reset := false
	## A reset that is not in the row yet.
	var heard_reset := false
	var reparented := false
	var hidden := false
	var ever_shown := false
	var off := false
	var gone := false
	## Bits for the frames in which it moved, in this tick and in the one before.
	var frame_moves := 0
	var last_frame_moves := 0
	var wheel_rpm := 0.0

	func keep_logging(until: float) -> void:
		logged_until = maxf(logged_until, until)
		if parent and parent.logged_until < logged_until:
			parent.keep_logging(logged_until)


## Godot tells only a node and those under it of a reset, so each gets this as a hidden child.
class ResetListener extends Node:
	var watched: Watched

	func _notification(what: int) -> void:
		# A pause cuts Godot's interpolation short, as a reset does.
		if watched and what in [NOTIFICATION_RESET_PHYSICS_INTERPOLATION, NOTIFICATION_PAUSED]:
			watched.heard_reset = true


func _ready() -> void:
	if not taken and OS.has_feature("editor"):
		open()
	if traces:
		get_tree().physics_frame.connect(_call_at_end.bind(_end_tick, true))
		get_tree().process_frame.connect(_call_at_end.bind(_end_frame, false))
		get_tree().node_added.connect(_note_entry)
		for node: Node in get_tree().root.find_children("*", "Node3D", true, false):
			_note_entry(node)


func _exit_tree() -> void:
	finish()


## Starts the traces. An autoload does that by itself.
func open() -> void:
	taken = true
	if not DirAccess.dir_exists_absolute(folder):
		DirAccess.make_dir_recursive_absolute(folder)
		# Otherwise the editor would import the traces as translations.
		FileAccess.open(folder.path_join(".gdignore"), FileAccess.WRITE)
	traces = TruespinTraces.new()
	ok = traces.open(folder)


## Starts the traces and their check, and returns whether it could.
func open_for_check(settings: Dictionary, radii: Dictionary[String, float]) -> bool:
	open()
	ok = ok and traces.check_with(settings)
	for wheel: String in radii:
		ok = ok and traces.set_rolling(wheel, radii[wheel])
	return ok


## Makes the traces appear. It is called when the time is up, or the game ends.
func finish() -> void:
	if traces:
		_write_tick()
		ok = ok and traces.finish(title)
		traces = null
		finished.emit()


## Godot has no signal for the end of a tick or of a frame. A timer of no length runs out after all
## scripts, and a call that it defers comes after the tweens and Godot's own interpolation.
func _call_at_end(method: Callable, of_tick: bool) -> void:
	if traces:
		get_tree().create_timer(0, true, of_tick).timeout.connect(method, CONNECT_DEFERRED)


func _note_entry(node: Node) -> void:
	if traces and node is Node3D:
		_entered.append(node.get_instance_id())


func _note_unjudged(reason: String, watched: Watched) -> void:
	var labels: Dictionary = unjudged.get_or_add(reason, {})
	labels[watched.label] = true


func _is_unchecked(node: Node) -> bool:
	return node != null and (node.is_in_group(UNCHECKED) or _is_unchecked(node.get_parent()))


## Whether its interpolation was switched off on purpose. A VehicleWheel3D always says so, and the
## mode of the root or of our own node stands only for Godot's interpolation.
func _is_switched_off(node: Node) -> bool:
	if node == get_tree().root or (node is TruespinInterpolation3D and node.get("enabled")):
		return false
	var mode := node.physics_interpolation_mode
	if node is VehicleWheel3D or mode == PHYSICS_INTERPOLATION_MODE_INHERIT:
		return _is_switched_off(node.get_parent())
	return mode == PHYSICS_INTERPOLATION_MODE_OFF


## Starts to watch the nodes that have entered the tree. Each keeps the name that it has now.
func _admit_entered() -> void:
	for id: int in _entered:
		var node := instance_from_id(id) as Node3D
		if not node or not node.is_inside_tree() or id in _watched or _is_unchecked(node):
			continue
		var watched := Watched.new()
		var path := String(get_tree().root.get_path_to(node))
		var count: int = _name_counts.get(path, 0) + 1
		_name_counts[path] = count
		watched.node = node
		watched.label = path if count == 1 else "%s:%d" % [path, count]
		_watched[id] = watched
		var listener: ResetListener = node.get_node_or_null(^"TruespinLog")
		if not listener:
			listener = ResetListener.new()
			listener.name = "TruespinLog"
			node.add_child(listener, false, INTERNAL_MODE_BACK)
		listener.watched = watched
		_read_pose(watched)
		watched.reparented = true
		watched.drawn = node.global_transform
		if HIDDEN_MOTION.any(node.is_class):
			_note_unjudged(INSIDE, watched)
	_entered.clear()


## The node that it is logged relative to. A body that is simulated ignores its parent.
func _parent_of(node: Node3D) -> Watched:
	var body := node as RigidBody3D
	var parent := null if body and not body.freeze else node.get_parent_node_3d()
	return _watched.get(parent.get_instance_id()) if parent else null


## Updates the row's pose and parent, and returns whether either changed.
func _read_pose(watched: Watched) -> bool:
	var parent := _parent_of(watched.node)
	var local := watched.node.transform if parent else watched.node.global_transform
	var moved := local != watched.local or parent != watched.parent
	watched.reparented = watched.reparented or parent != watched.parent
	watched.local = local
	watched.parent = parent
	return moved


## The node's rates in the tick that has just ended, per second of the traces' time.
func _read_rates(watched: Watched) -> Dictionary:
	var rates := TruespinInterpolation3D.get_rates(watched.node)
	var body := watched.node as RigidBody3D
	var wheel := watched.node as VehicleWheel3D
	# What the physics engine moves shows the step that followed the tick before this one.
	var time_scale := _last_time_scale if body or wheel else _time_scale
	if rates.is_empty() and body and not body.freeze:
		var state := PhysicsServer3D.body_get_direct_state(body.get_rid())
		rates["angular_velocity"] = body.angular_velocity
		if state:
			rates["velocity"] = state.get_velocity_at_local_position(Vector3.ZERO)
	elif rates.is_empty() and wheel:
		var minutes := time_scale / Engine.physics_ticks_per_second / 60
		# Godot mirrors a wheel, so it rolls forwards about its own −X.
		rates = {"axle": Vector3.LEFT, "spin": watched.wheel_rpm * TAU * minutes}
		watched.wheel_rpm = wheel.get_rpm()
	for key: String in ["velocity", "angular_velocity"]:
		if key in rates:
			rates[key] *= time_scale
	return rates


func _event_of(watched: Watched) -> Event:
	if watched.gone or watched.hidden:
		return Event.REMOVE if watched.gone else Event.HIDDEN
	# A node that moves only in the first frame of each tick follows the ticks, and is judged so.
	var moves := watched.frame_moves | watched.last_frame_moves
	if moves & IN_LATER_FRAME or (watched.frame_moves and not watched.last_frame_moves):
		_note_unjudged(IN_FRAMES, watched)
		return Event.OFF
	# Godot resets a node that is reparented, which excuses no jump.
	if watched.reset and watched.changed and not watched.reparented:
		return Event.TELEPORT
	if watched.off:
		_note_unjudged(MODE_OFF, watched)
	return Event.OFF if watched.off else Event.NONE


func _write_tick() -> void:
	var any := false
	for id: int in _watched.keys():
		var watched := _watched[id]
		if watched.frame_moves and _frames_in_tick < 2:
			watched.frame_moves |= IN_LATER_FRAME
		# A node without a row rests, but each tick needs some row.
		if watched.ever_shown and (watched.changed or watched.last_frame_moves or not any):
			var parent := watched.parent.label if watched.parent else ""
			var event := _event_of(watched)
			var rates := {} if event == Event.OFF else watched.rates
			ok = ok and traces.add_tick(_time, watched.label, parent, watched.local, rates, event)
			any = true
		if watched.gone:
			_watched.erase(id)


func _is_in_tree(watched: Watched) -> bool:
	return not watched.gone and is_instance_valid(watched.node) and watched.node.is_inside_tree()


func _end_tick() -> void:
	if not traces:
		return
	if not ok or _time >= seconds:
		finish()
		return
	_write_tick()
	_tick += mini(_frames_in_tick, 1)
	_time += 1.0 / Engine.physics_ticks_per_second
	_frames_in_tick = 0
	_last_time_scale = _time_scale
	_time_scale = get_physics_process_delta_time() * Engine.physics_ticks_per_second
	var known := _watched.values()
	_admit_entered()
	for watched: Watched in known:
		watched.last_frame_moves = watched.frame_moves
		watched.frame_moves = 0
		watched.reparented = false
		watched.reset = watched.heard_reset
		watched.heard_reset = false
		watched.gone = not _is_in_tree(watched)
		var moved := not watched.gone and _read_pose(watched)
		var hidden := not watched.gone and not watched.node.is_visible_in_tree()
		watched.rates = {} if watched.gone else _read_rates(watched)
		# Whole turns leave a node as it was.
		moved = moved or ("spin" in watched.rates and watched.node.can_process())
		watched.off = moved and _is_switched_off(watched.node)
		watched.changed = moved or watched.gone or hidden != watched.hidden
		watched.hidden = hidden


## Lights and cameras are drawn without their scale, which would look like a fault.
func _read_drawn(watched: Watched) -> Transform3D:
	var drawn := TruespinInterpolation3D.get_drawn_transform(watched.node)
	if watched.node.is_scale_disabled() and watched.parent:
		var size := (watched.parent.drawn.basis * watched.local.basis).get_scale().abs()
		drawn.basis = drawn.basis.orthonormalized().scaled_local(size)
	return drawn


func _end_frame() -> void:
	if not traces:
		return
	_admit_entered()
	var shown: Array[Watched] = []
	for watched: Watched in _watched.values():
		watched.reset = watched.reset or watched.heard_reset
		watched.heard_reset = false
		if not _is_in_tree(watched):
			continue
		if _read_pose(watched):
			watched.frame_moves |= IN_LATER_FRAME if _frames_in_tick else IN_FIRST_FRAME
			watched.changed = true
		if watched.node.is_visible_in_tree():
			if not watched.ever_shown:
				watched.ever_shown = true
				watched.changed = true
				watched.keep_logging(_tick + FIRST_TICKS)
			var drawn := _read_drawn(watched)
			watched.keep_logging(0.0 if drawn.is_equal_approx(watched.drawn) else INF)
			watched.drawn = drawn
			shown.append(watched)
	_frames_in_tick += 1
	var fraction := Engine.get_physics_interpolation_fraction()
	var time := _time + fraction / Engine.physics_ticks_per_second
	for watched: Watched in shown:
		if _tick <= watched.logged_until:
			ok = ok and traces.add_frame(time, watched.label, watched.drawn)
