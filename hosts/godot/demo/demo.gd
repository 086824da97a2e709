## The switches of the demo, and its text.
extends Node3D

const RATES: Array[int] = [10, 20, 60]
const TEXT := """Drawn by %s, at %d ticks a second. %d km/h, gear %d.
Arrows: drive.   Space: handbrake.   R: restart.   H: hitch.
Tab: interpolation.   T: tick rate.   S: slow motion."""

@onready var branch: TruespinInterpolation3D = $Branch
@onready var car: TruespinVehicle3D = $Branch/Car
@onready var trailer: TruespinVehicle3D = $Branch/Trailer
@onready var label: Label = $Label


func _input(event: InputEvent) -> void:
	var key := event as InputEventKey
	if not key or not key.pressed or key.echo:
		return
	match key.keycode:
		KEY_TAB:
			branch.enabled = not branch.enabled
		KEY_T:
			var next := RATES.find(Engine.physics_ticks_per_second) + 1
			Engine.physics_ticks_per_second = RATES[next % RATES.size()]
		KEY_S:
			Engine.time_scale = 0.25 if Engine.time_scale == 1 else 1.0
		KEY_H:
			car.trailer = null if car.trailer else trailer
		KEY_R:
			car.place(Vector3.ZERO, 0, 0)


func _process(_delta: float) -> void:
	var drawer := "truespin" if branch.enabled else "Godot"
	var speed := absf(car.get_speed()) * 3.6
	label.text = TEXT % [drawer, Engine.physics_ticks_per_second, speed, car.get_current_gear()]
