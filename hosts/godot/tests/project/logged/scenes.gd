## Scenes for the logger. $SCENES names the functions that build them, separated by spaces. Each has
## a place of its own, under a node of its name.
extends Node3D

const SPEED := 10.0

var _each_tick: Array[Callable] = []
var _each_frame: Array[Callable] = []
var _ticks := 0
var _time := 0.0


func _ready() -> void:
	for title: String in OS.get_environment("SCENES").split(" "):
		var place := add(Node3D.new(), self, title)
		place.position.x = 200 * get_child_count()
		call(title, place)


func _physics_process(delta: float) -> void:
	_ticks += 1
	for action: Callable in _each_tick:
		action.call(delta)


func _process(delta: float) -> void:
	_time += delta
	for action: Callable in _each_frame:
		action.call(delta)


func at_tick(tick: int, action: Callable) -> void:
	_each_tick.append(func(_delta: float) -> void:
		if _ticks == tick:
			action.call())


func add(node: Node3D, parent: Node, title: String) -> Node3D:
	node.name = title
	parent.add_child(node)
	return node


func mover(place: Node3D) -> Node3D:
	var node := add(MeshInstance3D.new(), place, "mover")
	_each_tick.append(func(delta: float) -> void: node.position.z += SPEED * delta)
	return node


func box(body: Node3D, size: Vector3, at := Vector3.ZERO) -> Node3D:
	var shape := BoxShape3D.new()
	shape.size = size
	var collider := CollisionShape3D.new()
	collider.shape = shape
	collider.position = at
	body.add_child(collider)
	return body


func ground(place: Node3D) -> void:
	add(box(StaticBody3D.new(), Vector3(190, 10, 400), Vector3(0, -5, 0)), place, "ground")


func ours(place: Node3D) -> Node3D:
	return add(TruespinInterpolation3D.new(), place, "ours")


## Godot's own car, which speeds up until its wheels pass half a turn a tick, and steers.
func vehicle(place: Node3D) -> void:
	ground(place)
	var car: VehicleBody3D = box(VehicleBody3D.new(), Vector3(1.6, 0.4, 3.6))
	car.mass = 400
	car.position.y = 0.6
	for i: int in 4:
		var wheel := VehicleWheel3D.new()
		wheel.position = Vector3(0.8 if i % 2 else -0.8, -0.1, 1.3 if i < 2 else -1.3)
		wheel.wheel_radius = 0.3
		wheel.wheel_rest_length = 0.3
		wheel.wheel_friction_slip = 2
		wheel.suspension_travel = 0.3
		wheel.suspension_stiffness = 20
		wheel.use_as_steering = i < 2
		wheel.use_as_traction = true
		add(MeshInstance3D.new(), add(wheel, car, "wheel%d" % i), "mesh")
	add(car, place, "car")
	car.engine_force = 900
	_each_tick.append(func(_delta: float) -> void: car.steering = 0.03 * sin(_ticks / 6.0))


func vehicle_in_our_branch(place: Node3D) -> void:
	vehicle(ours(place))


## Our own car, which speeds up, slides round on the handbrake, and is put back at the start.
func our_vehicle(place: Node3D) -> void:
	ground(place)
	var car := TruespinVehicle3D.new()
	for i: int in 4:
		var wheel := add(TruespinWheel3D.new(), car, "wheel%d" % i)
		wheel.position = Vector3(-0.8 if i % 2 else 0.8, 0.3, 1.3 if i < 2 else -1.3)
	add(car, ours(place), "car")
	car.throttle = 1
	at_tick(22, car.set_steer.bind(1))
	at_tick(24, car.set_handbrake.bind(1))
	at_tick(31, func() -> void:
		car.transform = Transform3D.IDENTITY
		car.reset_physics_interpolation())


## A tumbling hammer, whose centre of mass is far from its origin.
func hammer(place: Node3D) -> void:
	ground(place)
	var body: RigidBody3D = box(RigidBody3D.new(), Vector3.ONE, Vector3(0, 1, 0))
	body.position.y = 12
	body.angular_velocity = Vector3(9, 1, 0)
	add(body, place, "body")


func our_hammer(place: Node3D) -> void:
	hammer(ours(place))


## A plain node that turns 270° in a tick at 10 ticks a second.
func fan(place: Node3D) -> void:
	var node := add(MeshInstance3D.new(), place, "fan")
	_each_tick.append(func(delta: float) -> void:
		node.rotate_object_local(Vector3.BACK, 15 * PI * delta)
		TruespinInterpolation3D.set_turn(node, Vector3.BACK, 15 * PI * delta))


func our_fan(place: Node3D) -> void:
	fan(ours(place))


func our_fan_disabled(place: Node3D) -> void:
	var branch := ours(place)
	branch.set("enabled", false)
	fan(branch)


## A wheel of radius 0.25 m that says nothing of its turns.
func silent_wheel(place: Node3D) -> void:
	var wheel := add(MeshInstance3D.new(), mover(place), "wheel")
	_each_tick.append(func(delta: float) -> void: wheel.rotate_x(SPEED * delta / 0.25))


func in_frames(parent: Node3D, title: String) -> Node3D:
	var kind := "Camera3D" if title == "camera" else "MeshInstance3D"
	var node: Node3D = ClassDB.instantiate(kind)
	add(node, parent, title)
	node.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	return node


func moved_in_frames(place: Node3D) -> void:
	var carrier := mover(place)
	var rotor := in_frames(carrier, "rotor")
	var bobber := in_frames(carrier, "bobber")
	var orbiter := in_frames(place, "orbiter")
	add(MeshInstance3D.new(), rotor, "blade").position.x = 2
	_each_frame.append(func(delta: float) -> void:
		rotor.rotate_y(50 * delta)
		bobber.position.y = sin(25 * _time)
		orbiter.position = 5 * Vector3(cos(3 * _time), 0, sin(3 * _time)))
	var tween := create_tween().set_loops()
	var slider := in_frames(place, "slider")
	tween.tween_property(slider, "position:z", 3, 0.37)
	tween.tween_property(slider, "position:z", 0, 0.21).set_delay(0.3)


func our_moved_in_frames(place: Node3D) -> void:
	moved_in_frames(ours(place))


## A camera that eases towards the mover at `rate` a second, as it is drawn or as it was ticked.
func camera(place: Node3D, rate: float, as_drawn: bool) -> Node3D:
	var target := mover(place)
	var node := in_frames(place, "camera")
	node.position = Vector3(0, 2, -6)
	_each_frame.append(func(delta: float) -> void:
		var drawn := TruespinInterpolation3D.get_drawn_transform(target).origin
		var wanted := (drawn if as_drawn else target.global_position) + Vector3(0, 2, -6)
		node.global_position = wanted.lerp(node.global_position, exp(-rate * delta)))
	return node


func smooth_camera(place: Node3D) -> void:
	camera(place, 8, true)


func rigid_camera(place: Node3D) -> void:
	camera(place, INF, true)


func camera_on_ticks(place: Node3D) -> void:
	camera(place, 8, false)


func rigid_camera_on_ticks(place: Node3D) -> void:
	camera(place, INF, false)


func camera_blended_again(place: Node3D) -> void:
	camera(place, 8, true).physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_ON


## Puts the mover aside at the 15th tick, with a reset "before" or "after" that, or none.
func teleport(place: Node3D, metres: float, reset: String) -> void:
	var node := mover(place)
	add(MeshInstance3D.new(), node, "part").position.y = 1
	at_tick(15, func() -> void:
		if reset == "before":
			node.reset_physics_interpolation()
		node.position.x += metres
		if reset == "after":
			node.reset_physics_interpolation())


func short_teleport(place: Node3D) -> void:
	teleport(place, 0.8, "after")


func our_short_teleport(place: Node3D) -> void:
	teleport(ours(place), 0.8, "after")


func reset_too_soon(place: Node3D) -> void:
	teleport(place, 0.8, "before")


func no_reset(place: Node3D) -> void:
	teleport(place, 3, "")


func slow_motion(place: Node3D) -> void:
	mover(place)
	at_tick(8, Engine.set_time_scale.bind(0.25))
	at_tick(20, Engine.set_time_scale.bind(0))
	at_tick(23, Engine.set_time_scale.bind(1))
	var in_mid_tick := get_tree().create_timer(1.23, true, false, true)
	in_mid_tick.timeout.connect(Engine.set_time_scale.bind(0.6))


func pause(place: Node3D) -> void:
	mover(place)
	get_tree().create_timer(1.23).timeout.connect(get_tree().set_pause.bind(true))
	get_tree().create_timer(1.87).timeout.connect(get_tree().set_pause.bind(false))


## Nodes that come, go, hide, are copied, or have nothing to judge.
func comings_and_goings(place: Node3D) -> void:
	var carrier := mover(place)
	carrier.scale = Vector3(2, 2, 2)
	add(OmniLight3D.new(), carrier, "light")
	add(CPUParticles3D.new(), carrier, "smoke")
	var dial := in_frames(carrier, "dial")
	_each_tick.append(func(delta: float) -> void: dial.rotate_z(3 * delta))
	for tick: int in [5, 12]:
		at_tick(tick, func() -> void: add(dial.duplicate() as Node3D, carrier, "shot"))
		at_tick(tick + 4, func() -> void: carrier.get_node("shot").queue_free())
	at_tick(20, carrier.hide)
	at_tick(24, carrier.show)
	var left_out := add(Node3D.new(), place, "left_out")
	left_out.add_to_group("truespin_unchecked")
	no_reset(left_out)


func failing_script(place: Node3D) -> void:
	at_tick(3, func() -> void: place.call("missing"))


func quits_early(place: Node3D) -> void:
	no_reset(place)
	at_tick(25, get_tree().quit)
