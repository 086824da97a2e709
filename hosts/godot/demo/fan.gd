## A plain node that turns 270° in each of 10 ticks a second.
extends Node3D

@export var speed := 47.124 ## radians a second


func _physics_process(delta: float) -> void:
	rotate_object_local(Vector3.BACK, speed * delta)
	TruespinInterpolation3D.set_turn(self, Vector3.BACK, speed * delta)
