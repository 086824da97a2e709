<?xml version="1.0" encoding="UTF-8" ?>
<class name="TruespinWheel3D" inherits="Node3D">
	<brief_description>
		A wheel of a [TruespinVehicle3D].
	</brief_description>
	<description>
		Make it a child of the vehicle, put it where the wheel's centre is at rest, and put the wheel's mesh under it. The vehicle then springs, steers and spins it. A vehicle needs one for each wheel of its definition, in any order.
	</description>
	<methods>
		<method name="get_contact_body" qualifiers="const">
			<return type="Node3D" />
			<description>
				Returns what the wheel stands on, or [code]null[/code].
			</description>
		</method>
		<method name="get_contact_normal" qualifiers="const">
			<return type="Vector3" />
			<description>
				Returns the normal of the ground under the wheel, in global coordinates, or zero in the air.
			</description>
		</method>
		<method name="get_contact_point" qualifiers="const">
			<return type="Vector3" />
			<description>
				Returns where the wheel touches the ground, in global coordinates, or zero in the air.
			</description>
		</method>
		<method name="get_load" qualifiers="const">
			<return type="float" />
			<description>
				Returns the force with which the wheel presses on the ground, in newtons.
			</description>
		</method>
		<method name="get_rpm" qualifiers="const">
			<return type="float" />
			<description>
				Returns the wheel's speed in revolutions per minute, positive when it rolls forward.
			</description>
		</method>
		<method name="get_skid_speed" qualifiers="const">
			<return type="float" />
			<description>
				Returns how fast the tyre slides, in metres per second, or 0 while it grips.
			</description>
		</method>
		<method name="get_slip_angle" qualifiers="const">
			<return type="float" />
			<description>
				Returns the angle in radians between where the wheel points and where it goes.
			</description>
		</method>
		<method name="get_slip_ratio" qualifiers="const">
			<return type="float" />
			<description>
				Returns by what share the tread is faster than the road: -1 for a locked wheel.
			</description>
		</method>
		<method name="get_travel" qualifiers="const">
			<return type="float" />
			<description>
				Returns how far the suspension is compressed from full droop, in metres.
			</description>
		</method>
		<method name="is_in_contact" qualifiers="const">
			<return type="bool" />
			<description>
				Returns whether the wheel carries a load.
			</description>
		</method>
	</methods>
	<members>
		<member name="radius" type="float" setter="set_radius" getter="get_radius" hint="RANGE" hint_text="0,2,0.001,or_greater,suffix:m">
			In metres. With 0, the wheel has the radius of the vehicle's definition.
		</member>
		<member name="hub" type="Node3D" setter="set_hub" getter="get_hub">
			Another child of the vehicle that springs and steers with this wheel but does not spin, such as a brake caliper or a mudguard.
		</member>
	</members>
</class>
