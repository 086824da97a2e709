## Three manoeuvres from 20 m/s, for any vehicle, and their figures in truespin's own world.
extends "yard.gd"

const SPEED := 20.0
const LENGTH := 4.0

## Each manoeuvre's brake and steering. The bend is gentle, and the turn is past the tyres' grip.
const CONTROLS: Dictionary[String, Vector2] = {
	"stop": Vector2(1, 0), "bend": Vector2(0, 0.05), "turn": Vector2(0, 0.3)
}


## A stop's distance; or else the radius of the circle through the start and the end.
func figure(manoeuvre: String, end: Vector3) -> float:
	return end.z if manoeuvre == "stop" else (end.x * end.x + end.z * end.z) / (2 * end.x)


func in_our_world(manoeuvre: String) -> float:
	var rows := FileAccess.get_file_as_string("res://%s.txt" % manoeuvre).strip_edges().split("\n")
	var columns := rows[0].split(",")
	var last := rows[-1].split_floats(",")
	return figure(manoeuvre, Vector3(last[columns.find("x")], 0, last[columns.find("z")]))


func in_godot(manoeuvre: String) -> float:
	var car := add_car()
	await start(car, SPEED)
	car.brake = CONTROLS[manoeuvre].x
	car.steer = CONTROLS[manoeuvre].y
	await seconds(LENGTH)
	var end := car.to_global(car.center_of_mass)
	car.free()
	return figure(manoeuvre, end)
