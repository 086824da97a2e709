extends Camera3D

@export var target: Node3D
@export var offset := Vector3(5, 3.5, -11)


func _ready() -> void:
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF


func _process(delta: float) -> void:
	var car := TruespinInterpolation3D.get_drawn_transform(target)
	global_position = global_position.lerp(car * offset, 1 - exp(-3 * delta))
	look_at(car.origin + Vector3.UP)
