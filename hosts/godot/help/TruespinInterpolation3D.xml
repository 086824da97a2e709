<?xml version="1.0" encoding="UTF-8" ?>
<class name="TruespinInterpolation3D" inherits="Node3D">
	<brief_description>
		Draws the branch under it between physics ticks, with whole turns and curved paths.
	</brief_description>
	<description>
		Godot's own interpolation takes the shortest arc, so a node that turns more than 180° in a tick is drawn turning backwards. Under this node, it is drawn as it really turned. A [RigidBody3D], a [TruespinVehicle3D] and a [VehicleWheel3D] give their rates by themselves. For any other node, say how it moved:
		[codeblock]
		func _physics_process(delta: float) -> void:
		    rotate_object_local(Vector3.BACK, speed * delta)
		    TruespinInterpolation3D.set_turn(self, Vector3.BACK, speed * delta)
		[/codeblock]
		Only the picture changes: the nodes keep their transforms. After a teleport, call [method Node.reset_physics_interpolation]. A node whose [member Node.physics_interpolation_mode] is off rides on its parent without being blended itself, and one that is moved in [method Node._process] is shown there at once. This node's own mode switches only Godot's interpolation of the branch, which you can turn off to save time.
	</description>
	<methods>
		<method name="get_drawn_transform" qualifiers="static">
			<return type="Transform3D" />
			<param index="0" name="node" type="Node3D" />
			<description>
				Returns the global transform at which [param node] is drawn in this frame. Use it in [method Node._process], to make a camera follow the node. For a node in no branch, this is [method Node3D.get_global_transform_interpolated].
			</description>
		</method>
		<method name="get_rates" qualifiers="static">
			<return type="Dictionary" />
			<param index="0" name="node" type="Node3D" />
			<description>
				Returns what a script or a vehicle has said of [param node] in the latest tick: any of [code]velocity[/code], [code]angular_velocity[/code], [code]axle[/code] and [code]spin[/code], which is the angle of [method set_turn].
			</description>
		</method>
		<method name="is_interpolating" qualifiers="static">
			<return type="bool" />
			<param index="0" name="node" type="Node3D" />
			<description>
				Returns whether [param node] is drawn by a [TruespinInterpolation3D].
			</description>
		</method>
		<method name="set_angular_velocity" qualifiers="static">
			<return type="void" />
			<param index="0" name="node" type="Node3D" />
			<param index="1" name="velocity" type="Vector3" />
			<description>
				Gives the angular velocity of [param node] at the end of this tick, in radians per second. It is in the parent's frame, or global for a [RigidBody3D]. Call it in each tick in which the node turns.
			</description>
		</method>
		<method name="set_linear_velocity" qualifiers="static">
			<return type="void" />
			<param index="0" name="node" type="Node3D" />
			<param index="1" name="velocity" type="Vector3" />
			<description>
				Gives the velocity of the origin of [param node] at the end of this tick, in metres per second, so that its path is drawn as a curve. It is in the parent's frame, or global for a [RigidBody3D]. Call it in each tick in which the node moves.
			</description>
		</method>
		<method name="set_turn" qualifiers="static">
			<return type="void" />
			<param index="0" name="node" type="Node3D" />
			<param index="1" name="axle" type="Vector3" />
			<param index="2" name="angle" type="float" />
			<description>
				Says that [param node] turned by [param angle] radians in this tick, whole turns included, about [param axle] in its own frame. Call it in each tick in which the node turns. With [method set_angular_velocity] too, a change of speed is drawn smoothly.
			</description>
		</method>
	</methods>
	<members>
		<member name="enabled" type="bool" setter="set_enabled" getter="is_enabled" default="true">
			If [code]false[/code], the branch is left to Godot.
		</member>
	</members>
</class>
