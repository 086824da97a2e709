<?xml version="1.0" encoding="UTF-8" ?>
<class name="TruespinVehicle3D" inherits="RigidBody3D">
	<brief_description>
		A vehicle that drives the same at any physics tick rate from 10 up.
	</brief_description>
	<description>
		It is an ordinary [RigidBody3D], in either physics engine, and faces +Z as a [VehicleBody3D] does. Put it under a [TruespinInterpolation3D], and drive it from a script:
		[codeblock]
		func _physics_process(_delta: float) -> void:
		    set_pedals(Input.get_action_strength("ui_up"), Input.get_action_strength("ui_down"))
		    steer = Input.get_axis("ui_right", "ui_left")
		[/codeblock]
		Its wheels are its [TruespinWheel3D] children. If it has none, they are found in the meshes under it when the game starts. Its mass, inertia and centre of mass come from its [member definition]. So does its shape, unless it has a [CollisionShape3D]. The wheels stand on the layers of its [member CollisionObject3D.collision_mask], and their grip is multiplied by the [member PhysicsMaterial.friction] of the ground.
	</description>
	<methods>
		<method name="get_boost_charge" qualifiers="const">
			<return type="float" />
			<description>
				Returns what is left of the [member boost], from 0 to 1.
			</description>
		</method>
		<method name="get_current_gear" qualifiers="const">
			<return type="int" />
			<description>
				Returns the gear that is engaged: -1 for reverse, 0 for neutral, 1 for first, and so on.
			</description>
		</method>
		<method name="get_engine_rpm" qualifiers="const">
			<return type="float" />
			<description>
				Returns the engine's speed in revolutions per minute.
			</description>
		</method>
		<method name="get_fuel" qualifiers="const">
			<return type="float" />
			<description>
				Returns the kilograms of fuel that are left.
			</description>
		</method>
		<method name="get_speed" qualifiers="const">
			<return type="float" />
			<description>
				Returns the speed along the vehicle at the latest tick, in metres per second. It is negative in reverse. At under 60 ticks a second, [member RigidBody3D.linear_velocity] is the mean over the tick.
			</description>
		</method>
		<method name="get_steer_angle" qualifiers="const">
			<return type="float" />
			<description>
				Returns the steering angle in radians, positive to the left.
			</description>
		</method>
		<method name="get_steering_torque" qualifiers="const">
			<return type="float" />
			<description>
				Returns the torque that the road puts on the steering, in newton metres to the left, for force feedback.
			</description>
		</method>
		<method name="get_wheel">
			<return type="TruespinWheel3D" />
			<param index="0" name="index" type="int" />
			<description>
				Returns a wheel. They are numbered from 0, front axle first, left before right.
			</description>
		</method>
		<method name="get_wheel_count">
			<return type="int" />
			<description>
				Returns the number of wheel nodes.
			</description>
		</method>
		<method name="get_wheels_on_ground" qualifiers="const">
			<return type="int" />
			<description>
				Returns how many wheels carry a load.
			</description>
		</method>
		<method name="make_definition_from_model">
			<return type="TruespinDefinition" />
			<description>
				Returns a definition that suits the size and the type of the model under this node, or [code]null[/code] if no wheels are found in it.
			</description>
		</method>
		<method name="place">
			<return type="void" />
			<param index="0" name="point" type="Vector3" />
			<param index="1" name="heading" type="float" />
			<param index="2" name="speed" type="float" />
			<description>
				Starts or respawns the vehicle and its trailer, settled on the ground under [param point]. It faces [param heading] radians to the left of +Z, and rolls at [param speed] metres per second. Outside a tick, it takes effect in the next one. If there is no ground to rest on, it logs an error.
			</description>
		</method>
		<method name="set_pedals">
			<return type="void" />
			<param index="0" name="forward" type="float" />
			<param index="1" name="backward" type="float" />
			<description>
				Sets [member throttle], [member brake] and [member gear] from two keys or triggers, each from 0 to 1. Either one first brakes the vehicle if it rolls the other way, and then drives it.
			</description>
		</method>
	</methods>
	<members>
		<member name="definition" type="TruespinDefinition" setter="set_definition" getter="get_definition">
			What the vehicle is. Its axles are moved to the wheel nodes. If it is empty, a trailer is described by the definition of the vehicle that tows it, unless its model has another number of wheels. A vehicle whose wheels are found gets one that suits its model, and any other is a van.
		</member>
		<member name="make_definition" type="Callable" setter="" getter="_get_button" hint="TOOL_BUTTON" hint_text="Make Definition from Model" usage="EDITOR">
			Sets [member definition] from [method make_definition_from_model], so that you can tune it.
		</member>
		<member name="trailer" type="TruespinVehicle3D" setter="set_trailer" getter="get_trailer">
			The vehicle that this one tows, which should not be its child. Set or clear it at any time. It is coupled at this definition's [member TruespinDefinition.hitch_point] and its own [member TruespinDefinition.hitch_trailer_point], and is put in line if those are far apart. It takes this vehicle's brakes.
		</member>
		<member name="throttle" type="float" setter="set_throttle" getter="get_throttle" hint="RANGE" hint_text="0,1,0.01" group="Controls">
			From 0 to 1.
		</member>
		<member name="brake" type="float" setter="set_brake" getter="get_brake" hint="RANGE" hint_text="0,1,0.01">
			From 0 to 1.
		</member>
		<member name="handbrake" type="float" setter="set_handbrake" getter="get_handbrake" hint="RANGE" hint_text="0,1,0.01">
			From 0 to 1.
		</member>
		<member name="steer" type="float" setter="set_steer" getter="get_steer" hint="RANGE" hint_text="-1,1,0.01">
			From -1 for full right to 1 for full left.
		</member>
		<member name="clutch" type="float" setter="set_clutch" getter="get_clutch" hint="RANGE" hint_text="0,1,0.01">
			From 0 to 1, pressed. The clutch also works itself, so it need never be.
		</member>
		<member name="boost" type="float" setter="set_boost" getter="get_boost" hint="RANGE" hint_text="0,1,0.01">
			From 0 to 1: a push from behind, if the definition has one.
		</member>
		<member name="gear" type="int" setter="set_gear" getter="get_gear">
			-1 reverses. Other values count only with [member manual].
		</member>
		<member name="manual" type="bool" setter="set_manual" getter="is_manual">
			If [code]true[/code], [member gear] is held: 0 for neutral, 1 for first, and so on.
		</member>
		<member name="hop" type="bool" setter="set_hop" getter="is_hopping">
			Hold it to hop and to drift, if the definition has a hop.
		</member>
	</members>
	<signals>
		<signal name="gear_changed">
			<param index="0" name="gear" type="int" />
			<description>
				Emitted when the gearbox has chosen another gear.
			</description>
		</signal>
		<signal name="landed">
			<param index="0" name="wheel" type="int" />
			<param index="1" name="speed" type="float" />
			<description>
				Emitted when the vehicle comes down after a jump, with the wheel that struck hardest and its speed in metres per second.
			</description>
		</signal>
		<signal name="skid_ended">
			<param index="0" name="wheel" type="int" />
			<description>
				Emitted when a skidding wheel grips again, or leaves the ground.
			</description>
		</signal>
		<signal name="skid_started">
			<param index="0" name="wheel" type="int" />
			<param index="1" name="speed" type="float" />
			<description>
				Emitted when a wheel begins to skid, at [param speed] metres per second.
			</description>
		</signal>
	</signals>
</class>
