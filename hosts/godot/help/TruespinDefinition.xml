<?xml version="1.0" encoding="UTF-8" ?>
<class name="TruespinDefinition" inherits="Resource">
	<brief_description>
		What a [TruespinVehicle3D] is: its mass, springs, tyres, engine, brakes and driving aids.
	</brief_description>
	<description>
		Choose a [member preset], and change what you like. Each key of a truespin car file is a property here, with an underscore for its dot. The inspector shows those that this vehicle uses. Units are metres, seconds, kilograms and radians, and degrees only in a name that ends in [code]deg[/code]. +Z is forward and +X is left.
		A change takes effect in the next tick on every vehicle that shares the definition, even in mid-drive.
		[codeblock]
		var definition := TruespinDefinition.new()
		definition.preset = "rally"
		definition.chassis_mass = 1100
		definition.differential_axle = "locked"
		[/codeblock]
	</description>
	<methods>
		<method name="load_car_file">
			<return type="int" enum="Error" />
			<param index="0" name="path" type="String" />
			<description>
				Replaces all fields with those of a car file. If it cannot be read, this logs the line and the cause, and changes nothing. The file must be on the disk, and not in an exported game's pack.
			</description>
		</method>
		<method name="save_car_file" qualifiers="const">
			<return type="int" enum="Error" />
			<param index="0" name="path" type="String" />
			<description>
				Writes a car file, which the [code]truespin[/code] command can drive and measure.
			</description>
		</method>
		<!-- The rest are for the editor, which does not show them. -->
		<method name="_get_float" qualifiers="const"><return type="float" /><param index="0" name="index" type="int" /></method>
		<method name="_get_int" qualifiers="const"><return type="int" /><param index="0" name="index" type="int" /></method>
		<method name="_get_switch" qualifiers="const"><return type="bool" /><param index="0" name="index" type="int" /></method>
		<method name="_get_word" qualifiers="const"><return type="String" /><param index="0" name="index" type="int" /></method>
		<method name="_get_vector" qualifiers="const"><return type="Vector3" /><param index="0" name="index" type="int" /></method>
		<method name="_get_list" qualifiers="const"><return type="PackedFloat32Array" /><param index="0" name="index" type="int" /></method>
		<method name="_set_field">
			<return type="void" />
			<param index="0" name="index" type="int" />
			<param index="1" name="value" type="Variant" />
		</method>
		<method name="_get_linked_undo_properties" qualifiers="const">
			<return type="PackedStringArray" />
			<param index="0" name="property" type="String" />
			<param index="1" name="value" type="Variant" />
		</method>
	</methods>
	<members>
		<member name="preset" type="String" setter="set_preset" getter="get_preset" default="&quot;van&quot;" hint="ENUM" hint_text="$preset_names">
			A built-in vehicle. Setting it replaces all fields. The inspector's arrows reset a field to this vehicle's value.
		</member>
		<member name="fields" type="Dictionary" setter="set_fields" getter="get_fields" usage="STORAGE">
			The fields by their names, as they are stored. Setting it changes those that it holds.
		</member>
		<member name="load_from" type="String" setter="_load_chosen_file" getter="_get_no_path" hint="GLOBAL_FILE" hint_text="*.ini" usage="EDITOR">
			Choose a car file here to [method load_car_file].
		</member>
		<member name="save_to" type="String" setter="_save_chosen_file" getter="_get_no_path" hint="GLOBAL_SAVE_FILE" hint_text="*.ini" usage="EDITOR">
			Choose a path here to [method save_car_file].
		</member>
	</members>
</class>
