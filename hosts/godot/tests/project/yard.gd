## What the tests of vehicles extend: level ground, and things to put on it.
extends "test.gd"

const RATES: Array[int] = [10, 20, 60]

var ground := StaticBody3D.new()
var branch := TruespinInterpolation3D.new()


func _ready() -> void:
	add_box(ground, Vector3(400, 2, 400)).position.y = -1
	add(ground)
	add(branch)


func add_box(body: PhysicsBody3D, size: Vector3) -> CollisionShape3D:
	var box := BoxShape3D.new()
	box.size = size
	var collider := CollisionShape3D.new()
	collider.shape = box
	body.add_child(collider)
	return collider


func preset(title: String) -> TruespinDefinition:
	var definition := TruespinDefinition.new()
	definition.preset = title
	return definition


func add_car(title: String = "reference") -> TruespinVehicle3D:
	var car := TruespinVehicle3D.new()
	car.definition = preset(title) if title else null
	branch.add_child(car)
	return car


## Gives a vehicle wheel nodes, in no useful order.
func add_wheels(car: Node3D, centre := Vector3(0.8, 0.3, 1.3), offset := Vector3.ZERO) -> void:
	for corner: Vector3 in [Vector3(-1, 1, -1), Vector3(1, 1, 1), Vector3(1, 1, -1), Vector3(-1, 1, 1)]:
		var wheel := TruespinWheel3D.new()
		wheel.position = centre * corner + offset
		car.add_child(wheel)


## Places a vehicle in a tick, so that the next tick shows its first step.
func start(car: TruespinVehicle3D, speed := 0.0, point := Vector3.ZERO, heading := 0.0) -> void:
	car.place(point, heading, 0)
	await ticks(2)
	car.place(point, heading, speed)


func engine_name() -> String:
	return "Jolt" if OS.has_feature("jolt") else "Godot Physics"
