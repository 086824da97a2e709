extends TruespinVehicle3D


func _physics_process(_delta: float) -> void:
	set_pedals(Input.get_action_strength("ui_up"), Input.get_action_strength("ui_down"))
	steer = Input.get_axis("ui_right", "ui_left")
	handbrake = Input.get_action_strength("ui_select")
